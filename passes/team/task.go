package team

import (
	"math/bits"
	"slices"

	"github.com/netc/netc/passes/plan"
)

// task is a node as some members would do it.
type task struct {
	node     plan.Node
	cuts     cuts
	time     plan.Cycles // of the member with most to do
	uses     []use
	isParted bool // each member alone has what it writes

	// broadcasts follow the steps of a recurrence that are cut, so that all members have the whole state in every turn.
	broadcasts map[*plan.Step][]delivery
}

// use is the bytes of a buffer in Scratch that each member of a task reads and writes.
type use struct {
	*plan.Buffer
	reads, writes []spans
}

// delivery is bytes of a buffer that one member needs from another.
type delivery struct {
	at       plan.Address
	from, to int
	bytes    spans
}

func (p *planner) task(node plan.Node, cuts cuts, members int) *task {
	t := &task{node: node, cuts: cuts}
	for member := range members {
		parts := partsOf(node, cuts, member, members)
		t.time = max(t.time, p.time(parts))
		for _, part := range parts {
			t.add(part, member, members, p.machine.CacheLine/2)
		}
	}
	for _, u := range t.uses {
		for member := range members {
			u.reads[member] = merged(u.reads[member])
			u.writes[member] = merged(u.writes[member])
		}
	}
	switch node := node.(type) {
	case *plan.Step:
		_, t.isParted = cuts[node]
	case *plan.Loop:
		t.isParted = members > 1 && !node.IsRecurrence()
		t.broadcasts = map[*plan.Step][]delivery{}
		for _, step := range plan.Steps(node.Body) {
			if _, isCut := cuts[step]; isCut {
				t.broadcasts[step] = broadcast(step, cuts, members)
				t.time += (p.meetingTime(members) + p.carriage(t.broadcasts[step])).Times(node.Axes[0].Size)
			}
		}
	}
	return t
}

func (t *task) isShared() bool { return t.isParted || len(t.broadcasts) > 0 }

func (t *task) add(p part, member, members, slack int) {
	for operand, at := range p.Operands {
		if at.Region != plan.Scratch {
			continue
		}
		i := slices.IndexFunc(t.uses, func(u use) bool { return u.Buffer == at.Buffer })
		if i < 0 {
			i = len(t.uses)
			t.uses = append(t.uses, use{at.Buffer, make([]spans, members), make([]spans, members)})
		}
		u := t.uses[i]
		u.reads[member] = append(u.reads[member], p.reads(operand, slack)...)
		u.writes[member] = append(u.writes[member], p.writes(operand)...)
	}
}

// broadcast returns what each member computes for the others in one turn of a step of a recurrence.
func broadcast(step *plan.Step, cuts cuts, members int) (deliveries []delivery) {
	for from := range members {
		for _, p := range partsOf(step, cuts, from, members) {
			for operand, at := range p.Operands {
				bytes := p.inFirstTurn().writes(operand)
				for to := range members {
					if to != from && bytes != nil {
						deliveries = append(deliveries, delivery{plan.Address{Buffer: at.Buffer, Steps: at.Steps}, from, to, bytes})
					}
				}
			}
		}
	}
	return deliveries
}

// meetingTime grows with the members, since each waits for the last of the others.
func (p *planner) meetingTime(members int) plan.Cycles {
	return p.machine.Meeting.Times(bits.Len(uint(members - 1)))
}

// carriage returns how long some deliveries take the member that receives most.
func (p *planner) carriage(deliveries []delivery) plan.Cycles {
	var bytes [plan.MaxMembers]int
	for _, d := range deliveries {
		for _, run := range d.bytes {
			bytes[d.to] += run.len() + p.machine.CacheLine/2 // each run is a call
		}
	}
	return p.machine.OtherCore.Times(slices.Max(bytes[:]) / p.machine.CacheLine)
}
