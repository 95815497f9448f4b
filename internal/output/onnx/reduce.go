package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// reduce combines t along some axes by Sum or ReduceMax, and leaves them with length 1.
func (b *builder) reduce(op ir.Op, t tensor, axes []int) tensor {
	axes = filter(axes, func(axis int) bool { return !t.shape[axis].IsUnit() })
	if len(axes) == 0 {
		return t
	}
	t = b.reorder(t, slices.Concat(t.order, without(axes, t.order)))
	layout := b.layout(t)
	x := b.spread(t, layout)
	dims := slices.Clone(x.dims)
	places := []int{}
	for place, axis := range layout {
		if slices.Contains(axes, axis) {
			dims[place] = one
			places = append(places, place)
			t.shape = t.shape.With(axis, 1)
		}
	}
	name := map[ir.Op]string{ir.Sum: "ReduceSum", ir.ReduceMax: "ReduceMax"}[op]
	return tensor{b.node(name, dims, of(x, b.integers(places...))), t.shape, without(t.order, axes)}
}

// pool returns the argument of a Sum or a ReduceMax, with any windows that it consists of already combined.
func (t *translator) pool(n *ir.Node, reduced []int) tensor {
	const mostAxes = 3 // that engines pool over
	view := n.Args[0]
	if view.Op != ir.View || n.Type != ir.Float {
		return t.tensor(view)
	}
	x := view.Operand(0)
	domain := view.Shape
	kept := without(x.At.Used(len(domain)), reduced)
	windows := findWindows(x, domain, kept, reduced)
	first := slices.IndexFunc(windows, window.hasTaps)
	if first < 0 || len(windows)-first > mostAxes {
		return t.tensor(view)
	}
	windows = windows[first:]

	op := maxPool
	if n.Op == ir.Sum {
		op = averagePool
	}
	input := t.slide(op, x, domain, windows)
	positions := positionsOf(windows)
	others := without(input.order, positions)
	split := min(len(others), 1)
	groups := append([][]int{others[:split], others[split:]}, singly(positions)...)
	attributes := windowAttributes(windows)
	result := counted(domain, windows)
	if n.Op == ir.Sum {
		attributes = append(attributes, intAttribute("count_include_pad", 1))
	}
	pooled := t.node(op.name, t.volumes(result, groups...), of(t.keepPadding(t.arrange(input, groups...))), attributes...)
	if n.Op == ir.Sum {
		pooled = t.arithmetic("Mul", pooled, t.scalar(ir.Float, float64(domain.Pick(slices.Concat(tapsOf(windows)...)).Len())))
	}
	return t.crop(tensor{pooled, result, slices.Concat(groups...)}, domain)
}

// keepPadding pads with -0 in place of 0. ONNX Runtime moves a Pad of zeros into the pool that follows it,
// which then ignores or miscounts them.
func (b *builder) keepPadding(x *value) *value {
	if !is("Pad", anything, anything, exactly(0))(x) {
		return x
	}
	return b.node(x.op, x.dims, with(x.inputs, 2, b.scalar(ir.Float, math.Copysign(0, -1))))
}
