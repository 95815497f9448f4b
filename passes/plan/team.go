package plan

import (
	"fmt"
	"slices"

	"github.com/netc/netc/internal/ints"
)

// MaxMembers bounds a team. Its sizes are the powers of two from 2.
const MaxMembers = 16

// Team is how some threads take one example through the first nodes of a stage. Each member has a Scratch region of
// its own. It takes its part of each loop and of each step that has a Cut, and does every other step whole.
// Members meet only to hand each other what they lack.
type Team struct {
	Nodes     int        // of the stage; the first member does the rest alone
	Alone     Cycles     // the time of the stage on one thread
	Schedules []Schedule // for each size, as far as more members pay
}

// Schedule is what a team of one size hands over.
type Schedule struct {
	Members int
	Time    Cycles // of the whole stage

	// Meetings holds the messages that follow a node of the stage or a step of a recurrence. Under nil are those that come first.
	Meetings map[Node][]Message
}

// Message is Count runs of Bytes each, Stride apart, that go from one member's memory to the same place in others'.
type Message struct {
	From int
	To   uint16 // a bit for each member
	At   Address

	Bytes, Count, Stride int
}

// Cut says that the members of a team, of which there are at most Members, part an axis at multiples of Grain.
// A batch has a Grain alone, since its kernels take any length.
type Cut struct{ Grain, Members int }

// Part returns where a member's part of an axis starts and ends.
func (c Cut) Part(size, member, members int) (from, to int) {
	grains := ints.CeilDiv(size, c.Grain)
	start := func(member int) int { return min(ints.CeilDiv(member*grains, members)*c.Grain, size) }
	return start(member), start(member + 1)
}

// CallLengths returns how much of an axis of fixed size a call may have to take, the usual span first.
func (a Axis) CallLengths() []int {
	lengths := []int{a.Span()}
	add := func(run int) {
		if rest := run % a.Span(); rest > 0 && !slices.Contains(lengths, rest) {
			lengths = append(lengths, rest)
		}
	}
	add(a.Size)
	for members := 2; members <= a.Cut.Members; members *= 2 {
		for member := range members {
			from, to := a.Cut.Part(a.Size, member, members)
			add(to - from)
		}
	}
	return lengths
}

// meeting describes what the smallest team, which may be nil, hands over after a node. It is "" if there is nothing.
func (t *Team) meeting(after Node, indent string) string {
	if t == nil {
		return ""
	}
	bytes := 0
	for _, message := range t.Schedules[0].Meetings[after] {
		bytes += message.Bytes * message.Count
	}
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%sa pair of threads hands over %d bytes\n", indent, bytes)
}
