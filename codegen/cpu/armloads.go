package cpu

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
)

// loads says how a function can read memory in fewer instructions than one broadcast or vector at a time.
type loads struct {
	isElement []bool                        // of each value: products take its lanes one by one, so it needs no broadcast
	partner   map[vector.Value]vector.Value // the load that follows a load, in the function and in memory
}

// laneOf is where an element is held.
type laneOf struct {
	holder vector.Value
	lane   int
}

// planLoads returns a copy of f in which neighbouring elements share a load.
// A product by an element has that load as Args[1], and the lane as Amount.
func planLoads(f *vector.Func) (*vector.Func, loads) {
	planned := *f
	planned.Body = slices.Clone(f.Body)
	l := loads{findElements(f), map[vector.Value]vector.Value{}}
	for _, run := range runsOfLoads(planned.Body, func(in *vector.Instr) bool { return in.Lanes == neonLanes && !in.Type.IsNarrow() }) {
		for i, next := range run[1:] {
			l.partner[run[i].Dst] = next.Dst
		}
	}
	elements := make([]laneOf, f.Values)
	for _, run := range runsOfLoads(planned.Body, func(in *vector.Instr) bool { return l.isElement[in.Dst] }) {
		for ; len(run) > 0; run = run[run[0].Lanes:] {
			run[0].Lanes = min(len(run), neonLanes)
			if len(run) == 3 {
				run[0].Lanes = 2 // no instruction loads three
			}
			for lane, in := range run[:run[0].Lanes] {
				elements[in.Dst] = laneOf{run[0].Dst, lane}
			}
		}
	}
	for i := range planned.Body {
		if in := &planned.Body[i]; multiplies(in) && (l.isElement[in.Args[0]] || l.isElement[in.Args[1]]) {
			in.Args = slices.Clone(in.Args)
			if l.isElement[in.Args[0]] {
				in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
			}
			in.Args[1], in.Amount = elements[in.Args[1]].holder, elements[in.Args[1]].lane
		}
	}
	return &planned, l
}

// runsOfLoads cuts the loads of one kind into runs, in which each starts where the last ends and memory stays as it is.
func runsOfLoads(body []vector.Instr, isOfKind func(*vector.Instr) bool) (runs [][]*vector.Instr) {
	var end *vector.Address
	for i := range body {
		switch in := &body[i]; {
		case !in.Op.HasValue():
			end = nil
		case in.Op == vector.Load && isOfKind(in):
			if end == nil || *end != in.Address {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], in)
			end = new(beyond(in.Address, in.Lanes))
		}
	}
	return runs
}

func multiplies(in *vector.Instr) bool { return in.Op.HasValue() && byElement[in.Op].bits != 0 }

// findElements marks the loads of one lane that serve only as factors, at most one in each product.
func findElements(f *vector.Func) []bool {
	isElement := make([]bool, f.Values)
	for i := range f.Body {
		in := &f.Body[i]
		if in.Op == vector.Load {
			isElement[in.Dst] = in.Lanes == 1 && !in.Type.IsNarrow()
		}
		for position, arg := range in.Args {
			if !multiplies(in) || position == 2 || position == 1 && isElement[in.Args[0]] {
				isElement[arg] = false
			}
		}
	}
	return isElement
}
