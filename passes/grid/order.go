package grid

import (
	"math/big"
	"slices"

	"github.com/netc/netc/passes/plan"
)

// hazards follows which of some numbered things have used each buffer.
type hazards struct {
	histories map[*plan.Buffer]*history
	buffers   []*plan.Buffer
}

type history struct {
	reads, writes []use
	aliases       []*history // of the other buffers that share its memory
}

type use struct {
	thing int
	footprint
}

func overlap(a, b *plan.Buffer) bool {
	return a.Region == b.Region && a.Start < b.Start+b.Size && b.Start < a.Start+a.Size
}

func (h *hazards) of(b *plan.Buffer) *history {
	if h.histories[b] != nil {
		return h.histories[b]
	}
	if h.histories == nil {
		h.histories = map[*plan.Buffer]*history{}
	}
	own := &history{}
	for _, other := range h.buffers {
		if overlap(b, other) {
			own.aliases = append(own.aliases, h.histories[other])
			h.histories[other].aliases = append(h.histories[other].aliases, own)
		}
	}
	h.histories[b] = own
	h.buffers = append(h.buffers, b)
	return own
}

// eachAccess visits what some steps touch. An access through an operand that is stored to counts as a write.
func (h *hazards) eachAccess(steps []*plan.Step, visit func(of *history, f footprint, writes bool)) {
	for _, step := range steps {
		for _, a := range step.Kernel.Accesses() {
			visit(h.of(step.Operands[a.Operand].Buffer), footprintOf(step, a), step.Kernel.StoresTo(a.Operand))
		}
	}
}

// before returns, in order, the things that some steps must come after.
func (h *hazards) before(steps ...*plan.Step) (things []int) {
	h.eachAccess(steps, func(own *history, f footprint, writes bool) {
		things = append(things, own.conflicts(f, writes)...)
		for _, alias := range own.aliases {
			things = append(things, alias.conflicts(nil, writes)...)
		}
	})
	slices.Sort(things)
	return slices.Compact(things)
}

func (h *history) conflicts(f footprint, writes bool) (things []int) {
	earlier := h.writes
	if writes {
		earlier = slices.Concat(h.writes, h.reads)
	}
	for _, u := range earlier {
		if f.mayMeet(u.footprint) {
			things = append(things, u.thing)
		}
	}
	return things
}

// record notes that a thing does some steps.
func (h *hazards) record(thing int, steps ...*plan.Step) {
	h.eachAccess(steps, func(own *history, f footprint, writes bool) {
		if writes {
			own.writes = append(own.writes, use{thing, f})
		} else {
			own.reads = append(own.reads, use{thing, f})
		}
	})
}

// order sets what each task must wait for, without what it waits for through others.
func order(tasks []*Task) {
	var h hazards
	ancestors := make([]big.Int, len(tasks))
	for i, task := range tasks {
		var steps []*plan.Step
		for _, p := range task.parts() {
			steps = append(steps, &p.Step)
		}
		own := &ancestors[i]
		for _, earlier := range slices.Backward(h.before(steps...)) {
			if own.Bit(earlier) == 0 {
				task.After = slices.Insert(task.After, 0, earlier)
				own.Or(own, &ancestors[earlier]).SetBit(own, earlier, 1)
			}
		}
		h.record(i, steps...)
	}
}
