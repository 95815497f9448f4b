package team

import (
	"slices"

	"github.com/netc/netc/passes/plan"
)

// withMessages adds a delivery to a meeting's messages. What several members need is sent once.
// It stops where there are too many for the schedule to be kept.
func withMessages(messages []plan.Message, d delivery) []plan.Message {
	for bytes := d.bytes; len(bytes) > 0 && len(messages) <= mostMessages; {
		message := firstMessage(d.at, bytes)
		message.From = d.from
		bytes = bytes[message.Count:]
		i := slices.IndexFunc(messages, func(other plan.Message) bool {
			other.To = 0
			return other == message
		})
		if i < 0 {
			i = len(messages)
			messages = append(messages, message)
		}
		messages[i].To |= 1 << d.to
	}
	return messages
}

// firstMessage takes as many runs as are alike and evenly spaced.
func firstMessage(at plan.Address, runs spans) plan.Message {
	at.Offset = runs[0].start
	p := plan.Message{At: at, Bytes: runs[0].len(), Count: 1}
	for _, run := range runs[1:] {
		stride := run.start - runs[p.Count-1].start
		if run.len() != p.Bytes || p.Count > 1 && stride != p.Stride {
			break
		}
		p.Stride = stride
		p.Count++
	}
	return p
}

func countMessages(s plan.Schedule) (count int) {
	for _, messages := range s.Meetings {
		count += len(messages)
	}
	return count
}
