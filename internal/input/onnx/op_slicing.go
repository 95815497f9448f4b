package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// This file converts the operators that cut and join.

func concatenate(n *node) tensor {
	parts := nonEmpty(n.tensors())
	return concat(parts[0].axis(n.int("axis", 0)), parts...)
}

func split(n *node) []value {
	x := n.input(0)
	axis := x.axis(n.int("axis", 0))
	counts := n.list("split", 1)
	if len(counts) == 0 {
		parts := n.int("num_outputs", len(n.Output))
		if parts != len(n.Output) {
			panic(term.Refusef("num_outputs is %d, but it has %d", parts, len(n.Output)))
		}
		counts = chunks(x.length(axis), ints.CeilDiv(x.length(axis), parts))
	}
	var results []value
	for _, part := range x.parts(axis, counts) {
		results = append(results, part)
	}
	return results
}

// chunks divides a length into counts of a size, of which the last may be less.
func chunks(length, size int) []int {
	if size < 1 || length/size > maxNodes {
		panic(term.Refusef("an axis of %d cannot be cut into parts of %d", length, size))
	}
	counts := slices.Repeat([]int{size}, length/size)
	if length%size > 0 {
		counts = append(counts, length%size)
	}
	return counts
}

func (t tensor) parts(axis int, counts []int) sequence {
	var parts sequence
	start := 0
	for _, count := range counts {
		parts = append(parts, t.run(axis, start, count))
		start += count
	}
	if start != t.length(axis) {
		panic(term.Refusef("the parts %v do not add up to axis %d of %s", counts, axis, t))
	}
	return parts
}

// endless is the least of the numbers that exporters write for the end of an axis.
const endless = 1e9

func slice(n *node) tensor {
	x := n.input(0)
	starts := fixedSizes(n.ints("starts")...)
	ends := fixedSizes(n.ints("ends")...)
	if n.has(1) {
		starts, ends = n.sizes(1, "the starts"), n.sizes(2, "the ends")
	}
	axes, steps := n.list("axes", 3), n.list("steps", 4)
	if len(axes) == 0 {
		axes = ir.AllAxes(len(starts))
	}
	if len(steps) == 0 {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		panic(term.Refusal("its starts, ends, axes and steps do not agree"))
	}
	for i, axis := range resolveAxes(axes, x.rank()) {
		size := x.size(axis)
		step := steps[i]
		if starts[i] == term.Fixed(0) && step == 1 && (ends[i] == size || ends[i].IsFixed() && ends[i].Size >= endless) {
			continue
		}
		x.checkAlong(axis)
		if n.b.Lengths.IsFound(size.Dim) && starts[i] == term.Fixed(0) && step == 1 && ends[i].IsFixed() && ends[i].Size > 0 {
			x = x.leadingPart(axis, ends[i].Size)
			continue
		}
		if run, ok := x.runWithinSum(axis, starts[i], ends[i]); ok && step == 1 {
			x = run
			continue
		}
		first := ir.Dim{}
		last := size.Dim
		if step < 0 {
			first = ir.Dim{Size: -1}
			last = size.Plus(-1)
		}
		cut := term.Between(clampPosition(starts[i], size.Dim, ir.Dim{}, last), clampPosition(ends[i], size.Dim, first, last), step)
		if cut.Count.Size < 0 {
			panic(term.Refusef("the slice of axis %d of %s has no one size at every length", axis, x))
		}
		x = x.slice(axis, cut)
	}
	return x
}

// runWithinSum takes from start up to end, where one of those is a part of a sum of lengths, and the other or the axis the whole.
// No subscript can say that, so it looks the elements up.
func (t tensor) runWithinSum(axis int, start, end term.Size) (run tensor, ok bool) {
	b := t.base.Builder()
	size := t.size(axis)
	if end.IsFixed() && end.Size >= endless {
		end = size
	}
	differs := func(a, b term.Size) bool { return a.Varies() && b.Varies() && a.Symbol.Base != b.Symbol.Base }
	isBeyondSubscripts := differs(start, end) || differs(end, size) || start.Varies() && !size.Varies()
	if !isBeyondSubscripts || start.Batched || end.Batched || start.Size < 0 {
		return t, false
	}
	count, isCount := b.Difference(end, start)
	_, isWithin := b.Difference(size, end)
	if !isCount || count.Size < 1 || !isWithin && (size.Varies() || end.Size > size.Size) {
		return t, false
	}
	return t.take(axis, plain(b.Positions(count.Dim), int64Kind).by("+", b.Element(start))), true
}

// clampPosition resolves a position that may count from the end of an axis, and holds it from first to last.
// Along a run-time axis it decides at the bound; the net then refuses lengths that are too short for the slice.
func clampPosition(at term.Size, axis, first, last ir.Dim) ir.Dim {
	if at.IsFixed() && at.Size < 0 {
		at.Dim = axis.Plus(at.Size)
	}
	switch {
	case at.Batched && !at.Varies() && at.Size >= last.Size:
		return last
	case at.Batched || at.Varies() && (at.Size > last.Size && at.Symbol.Base != last.Symbol.Base):
		panic(term.Refusef("a slice reaches up to an open size, which may be more than the %d of its axis", axis.Size))
	case at.Size <= first.Size:
		return first
	case at.Size >= last.Size && (!at.Varies() || last.Varies() && at.Size > last.Size):
		return last
	}
	return at.Dim
}
