package shapes

import (
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Selection is what one subscript takes from an axis.
type Selection struct {
	Start, Step int
	Count       ir.Dim
	FromEnd     bool // Start counts from the end of a run-time axis
	Single      bool // the axis is dropped
}

// Run selects consecutive elements.
func Run(start int, count ir.Dim) Selection { return Selection{Start: start, Count: count, Step: 1} }

// Element selects one element and drops the axis. A negative index counts from the end.
func Element(index, axis ir.Dim) Selection {
	s := startingAt(position(index, axis, axis.Size-1), axis)
	s.Single = true
	return s
}

// Slice follows Python, with nil for None, but refuses a bound that is out of range.
func (l *Lengths) Slice(start, stop *ir.Dim, step int, axis ir.Dim) Selection {
	first, end, last := ir.Dim{}, axis, axis.Size
	if step < 0 {
		first = axis.Plus(-1)
		end = ir.Dim{Size: -1}
		last = axis.Size - 1
	}
	if start != nil {
		first = position(*start, axis, last)
	}
	if stop != nil {
		end = position(*stop, axis, axis.Size)
	}
	s := startingAt(first, axis)
	s.Step = step
	s.Count.Size = Steps(first.Size, end.Size, step)
	span, ok := Add(end, first.Times(-1))
	span = span.Times(step / ints.Abs(step))
	ok = ok && span.Symbol.Scale >= 0
	if ok && span.Varies() {
		s.Count, ok = span.Plus(ints.Abs(step) - 1).Over(ints.Abs(step))
		if s.FromEnd {
			ok = ok && !end.Varies()
		} else {
			reach := ir.Affine{Offset: s.Start, Steps: []int{step}}
			ok = ok && l.staysWithin(reach, ir.Shape{s.Count}, axis)
		}
	}
	if !ok {
		panic(fault.Newf("a slice from %s to %s does not suit every length of an axis of %s", FormatDim(first), FormatDim(end), FormatDim(axis)))
	}
	return s
}

// Steps counts start, start+step, … before they reach end.
func Steps(start, end, step int) int {
	if step < 0 {
		return Steps(end, start, -step)
	}
	return max(end-start+step-1, 0) / step
}

// position resolves an index that may count from the end.
func position(index, axis ir.Dim, last int) ir.Dim {
	at := index
	if !index.Varies() && index.Size < 0 {
		at = axis.Plus(index.Size)
	}
	if at.Size < 0 || at.Size > last {
		panic(fault.Newf("index %s is out of range for a length of %s%s", FormatDim(index), FormatDim(axis), atTheBound(axis, at)))
	}
	return at
}

// startingAt selects one element.
func startingAt(first, axis ir.Dim) Selection {
	s := Run(first.Size, ir.Dim{Size: 1})
	if first.Varies() {
		offset, ok := Add(first, axis.Times(-1))
		if !ok || offset.Varies() {
			panic(fault.Newf("%s is no fixed distance from either end of an axis of %s", FormatDim(first), FormatDim(axis)))
		}
		s.Start, s.FromEnd = offset.Size, true
	}
	return s
}

// Selected returns the shape of what has been selected, and the map from there into the whole.
func Selected(selections []Selection) (ir.Shape, ir.Map) {
	kept := make([]int, len(selections))
	var dims ir.Shape
	for axis, s := range selections {
		kept[axis] = -1
		if !s.Single {
			kept[axis] = len(dims)
			dims = append(dims, s.Count)
		}
	}
	m := ir.Select(len(dims), kept...)
	for axis, s := range selections {
		m[axis].Offset = s.Start
		if !s.Single {
			m[axis].Steps[kept[axis]] = s.Step
		}
	}
	return dims, m
}
