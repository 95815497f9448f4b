package onnx

import (
	"maps"
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

func pad(n *node) tensor {
	x := n.input(0)
	axes := n.list("axes", 3)
	pads := n.pads()
	mode := n.text("mode", "constant")
	if axes == nil {
		axes = ir.AllAxes(x.rank())
	}
	if len(pads) != 2*len(axes) {
		panic(term.Refusef("%d pads do not suit the shape %s", len(pads), x))
	}
	fill := x.scalar(n.float("value", 0))
	if n.has(2) && n.input(2).atoms.Len() > 0 {
		fill = n.input(2).reshape(nil)
	}
	var padded []int
	before, after := make([]int, x.rank()), make([]int, x.rank())
	open := map[int][]ir.Periodic{}
	for i, axis := range resolveAxes(axes, x.rank()) {
		pair := []ir.Periodic{pads[i], pads[len(axes)+i]}
		ahead, mostAhead := pair[0].Range(n.b.Lengths)
		behind, mostBehind := pair[1].Range(n.b.Lengths)
		if ahead != mostAhead || behind != mostBehind {
			open[axis] = pair
			continue
		}
		if ahead < 0 || behind < 0 {
			x = x.slice(axis, term.Between(ir.Dim{Size: max(-ahead, 0)}, x.size(axis).Plus(min(behind, 0)), 1))
		}
		before[axis], after[axis] = max(ahead, 0), max(behind, 0)
		if before[axis]+after[axis] > 0 {
			padded = append(padded, axis)
		}
	}
	return x.padded(padded, before, after, mode, fill).paddedByLength(open, mode, fill)
}

func (n *node) pads() []ir.Periodic {
	if n.has(1) {
		return n.input(1).amounts()
	}
	var attribute []float64
	for _, amount := range n.ints("pads") {
		attribute = append(attribute, float64(amount))
	}
	return n.vector(attribute, int64Kind).amounts()
}

// amounts returns the elements of a constant that holds pads.
func (t tensor) amounts() (amounts []ir.Periodic) {
	for _, element := range t.constant("pads").Values() {
		amount, ok := t.base.Builder().Periodic(element)
		if !ok || amount.Divisor > 1 {
			panic(term.Refusal("each pad must be a whole number within the limit on sizes, or follow from one run-time length"))
		}
		amounts = append(amounts, amount)
	}
	return amounts
}

// paddedByLength pads some axes by pairs of amounts that follow from run-time lengths.
func (t tensor) paddedByLength(pairs map[int][]ir.Periodic, mode string, fill tensor) tensor {
	if len(pairs) == 0 {
		return t
	}
	value, isNumber := fill.base.Uniform()
	if mode == "constant" && (!isNumber || t.isInteger() && math.Abs(value) > ir.ExactIntegers) {
		panic(term.Refusal("pads that depend on a run-time length take only a fixed value that a float holds"))
	}
	f := t.behindFirst(slices.Sorted(maps.Keys(pairs))...)
	margins := make([][]ir.Periodic, len(f.order))
	for axis, pair := range pairs {
		margins[f.at(axis)] = pair
	}
	return f.tensor(t.in(f).PadByLength(margins[1:], padOption(mode, value)), t.kind)
}

func padOption(mode string, value float64) term.Arg {
	if mode == "constant" {
		return term.Number("value", value).Unless(value == 0)
	}
	return term.Text("mode", map[string]string{"reflect": "reflect", "edge": "replicate", "wrap": "circular"}[mode])
}

// padded adds before[axis] and after[axis] elements to each of some axes. Only the mode constant uses fill.
func (t tensor) padded(axes, before, after []int, mode string, fill tensor) tensor {
	value, isNumber := fill.base.Uniform()
	isConstant := mode == "constant"
	bits, _ := codesOf(t.kind)
	areFloats := t.kind.IsFloat() || t.base.Type == ir.Float && bits <= ir.Uint8.Bits() // as codes are
	// A join folds, and takes any fill.
	if axes == nil || isConstant && (!isNumber || t.base.IsConstant() || value != 0 && !areFloats) {
		for _, axis := range axes {
			t = concat(axis, t.margin(axis, before[axis], fill), t, t.margin(axis, after[axis], fill))
		}
		return t
	}
	f := t.behindFirst(axes...)
	x := t.in(f)
	shape := slices.Clone(x.Shape)
	ahead := make([]int, len(f.order))
	behind := make([]int, len(f.order))
	for _, axis := range axes {
		k := f.at(axis)
		shape[k] = shape[k].Plus(before[axis] + after[axis])
		ahead[k] = before[axis]
		behind[k] = after[axis]
	}
	return f.tensor(x.Call("pad", shape, term.Margins("", ahead[1:], behind[1:]), padOption(mode, value)), t.kind)
}
