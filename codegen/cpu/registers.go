package cpu

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
)

const none = -1

// allocator keeps vectors in registers as it passes through a function once. Constants and loads stay
// in memory until they are needed, and go back there when room is short; other values are spilled.
type allocator struct {
	values []valueState
	owner  []vector.Value // of each register
	busy   []bool         // registers that the present instruction relies on
	now    int

	fetch func(register int, v vector.Value) // emits a load from the value's source or slot
	spill func(register int) (slot int)      // emits a store to a new slot
}

type valueState struct {
	source      *vector.Instr // the Const, Load or Position that can produce it again
	register    int
	slot        int
	uses        []int // those still to come
	pinnedUntil int   // up to here it changes, or a loop may come round to change it again
}

func newAllocator(f *vector.Func, registers int) *allocator {
	a := &allocator{
		values: slices.Repeat([]valueState{{register: none, slot: none}}, f.Values),
		owner:  slices.Repeat([]vector.Value{none}, registers),
		busy:   make([]bool, registers),
	}
	started, lastEnd := make([]bool, f.Values), 0
	for i := range f.Body {
		in := &f.Body[i]
		for _, arg := range in.Args {
			v := &a.values[arg]
			if len(v.uses) == 0 || v.uses[len(v.uses)-1] != i {
				v.uses = append(v.uses, i)
			}
			if started[arg] {
				v.pinnedUntil = max(v.pinnedUntil, lastEnd)
			}
		}
		switch {
		case in.Op.IsLazy():
			a.values[in.Dst].source = in
		case in.Op.HasValue() && started[in.Dst]:
			a.values[in.Dst].pinnedUntil = i
		case in.Op == vector.Move:
			started[in.Dst] = true
		case in.Op == vector.End, in.Op == vector.EndMarks:
			lastEnd = i
		}
	}
	return a
}

// finish ends an instruction, and frees the registers that it was the last to need.
func (a *allocator) finish(in *vector.Instr) {
	for _, arg := range in.Args {
		v := &a.values[arg]
		if len(v.uses) > 0 && v.uses[0] == a.now {
			v.uses = v.uses[1:]
		}
		if len(v.uses) == 0 && v.register != none {
			a.owner[v.register], v.register = none, none
		}
	}
	clear(a.busy)
	a.now++
}

// dies reports whether the present instruction is the last to use v.
func (a *allocator) dies(v vector.Value) bool { return len(a.values[v].uses) == 1 }

// room returns how many registers are free.
func (a *allocator) room() (free int) {
	for r, v := range a.owner {
		if v == none && !a.busy[r] {
			free++
		}
	}
	return free
}

// use returns the register of v, fetching it if need be.
func (a *allocator) use(v vector.Value) int {
	if a.values[v].register == none {
		r := a.temporary()
		a.fetch(r, v)
		a.owner[r], a.values[v].register = v, r
	}
	a.busy[a.values[v].register] = true
	return a.values[v].register
}

// temporary returns a register for the present instruction alone, evicting the value that is needed last.
func (a *allocator) temporary() int {
	best, farthest := none, -1
	for r, v := range a.owner {
		next := math.MaxInt
		if v != none {
			if a.values[v].pinnedUntil >= a.now {
				continue
			}
			next = a.values[v].uses[0]
			if a.values[v].source != nil {
				const needsNoSpill = 1 << 20 // more than any distance between uses
				next += needsNoSpill
			}
		}
		if !a.busy[r] && next > farthest {
			best, farthest = r, next
		}
	}
	if evicted := a.owner[best]; evicted != none {
		v := &a.values[evicted]
		if v.source == nil && v.slot == none {
			v.slot = a.spill(best)
		}
		a.owner[best], v.register = none, none
	}
	a.busy[best] = true
	return best
}

// isSpent reports whether a value is in a register that the present instruction may overwrite.
func (a *allocator) isSpent(v vector.Value) bool { return a.dies(v) && a.values[v].register != none }

// define returns the register for an instruction's result: its own if it has one,
// else that of one of the reusable arguments if it dies, else a new one.
func (a *allocator) define(dst vector.Value, reusable ...vector.Value) int {
	if a.values[dst].register != none {
		return a.use(dst)
	}
	var r int
	if i := slices.IndexFunc(reusable, a.isSpent); i >= 0 {
		r = a.values[reusable[i]].register
		a.values[reusable[i]].register = none
	} else {
		r = a.temporary()
	}
	a.owner[r], a.values[dst].register = dst, r
	return r
}

// adopt makes a temporary the register of an instruction's result, unless that has one. It returns the result's register.
func (a *allocator) adopt(dst vector.Value, temporary int) int {
	if a.values[dst].register == none {
		a.owner[temporary], a.values[dst].register = dst, temporary
	}
	return a.values[dst].register
}
