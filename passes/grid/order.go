package grid

import (
	"math/big"
	"slices"

	"github.com/netc/netc/passes/plan"
)

// hazards follows which of some numbered things have used each buffer.
type hazards struct {
	uses    map[*plan.Buffer]*use
	buffers []*plan.Buffer
}

type use struct {
	writer  int // or -1
	readers []int
	aliases []*use // of the buffers that share its memory, and itself
}

func overlap(a, b *plan.Buffer) bool {
	return a.Region == b.Region && a.Start < b.Start+b.Size && b.Start < a.Start+a.Size
}

func (h *hazards) of(b *plan.Buffer) *use {
	if h.uses[b] != nil {
		return h.uses[b]
	}
	if h.uses == nil {
		h.uses = map[*plan.Buffer]*use{}
	}
	u := &use{writer: -1}
	u.aliases = []*use{u}
	for _, other := range h.buffers {
		if overlap(b, other) {
			u.aliases = append(u.aliases, h.uses[other])
			h.uses[other].aliases = append(h.uses[other].aliases, u)
		}
	}
	h.uses[b] = u
	h.buffers = append(h.buffers, b)
	return u
}

// before returns, in order, the things that some steps must come after.
func (h *hazards) before(steps ...*plan.Step) (things []int) {
	for _, step := range steps {
		for i, at := range step.Operands {
			for _, u := range h.of(at.Buffer).aliases {
				if u.writer >= 0 {
					things = append(things, u.writer)
				}
				if step.Kernel.StoresTo(i) {
					things = append(things, u.readers...)
				}
			}
		}
	}
	slices.Sort(things)
	return slices.Compact(things)
}

// record notes that a thing does some steps.
func (h *hazards) record(thing int, steps ...*plan.Step) {
	for _, step := range steps {
		for i, at := range step.Operands {
			if u := h.of(at.Buffer); step.Kernel.StoresTo(i) {
				u.writer, u.readers = thing, nil
			} else {
				u.readers = append(u.readers, thing)
			}
		}
	}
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
