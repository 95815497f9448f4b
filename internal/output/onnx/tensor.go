package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// tensor is a function on the points of a shape. Its value holds the axes of order, outermost first, however
// the value's own dims group them; along the other axes it does not change. So transposing, broadcasting
// and reshaping cost no node until an operator needs its input in a certain form.
type tensor struct {
	*value
	shape ir.Shape
	order []int // never an axis of length 1
}

// filler stands in a layout for an ONNX axis of length 1.
const filler = -1

// whole returns the tensor that a value in the natural order of shape holds.
func whole(v *value, shape ir.Shape) tensor { return tensor{v, shape, nonUnit(shape)} }

func nonUnit(shape ir.Shape) []int {
	return filter(ir.AllAxes(len(shape)), func(axis int) bool { return !shape[axis].IsUnit() })
}

func (t tensor) has(axis int) bool { return slices.Contains(t.order, axis) }

// layout names each ONNX axis of a form of t that has one for each of its axes: its present form, if possible.
func (b *builder) layout(t tensor) []int {
	if !slices.Equal(filter(t.dims, func(s size) bool { return s != one }), b.sizes(t.shape.Pick(t.order))) {
		return t.order
	}
	rest := t.order
	return each(t.dims, func(s size) (axis int) {
		if s == one {
			return filler
		}
		axis, rest = rest[0], rest[1:]
		return axis
	})
}

// spread returns t in a form that ONNX broadcasts to a layout, which must name all of its axes.
func (b *builder) spread(t tensor, layout []int) *value {
	t = b.reorder(t, filter(layout, t.has))
	dims := each(layout, func(axis int) size {
		if !t.has(axis) {
			return one
		}
		return b.size(t.shape[axis])
	})
	return b.reshape(t.value, dims)
}

// reorder returns t with exactly the given axes, which must include those that it has.
func (b *builder) reorder(t tensor, order []int) tensor {
	if slices.Equal(order, t.order) {
		return t
	}
	dims := b.sizes(t.shape.Pick(order))
	if len(order) == len(t.order) {
		permutation := each(order, func(axis int) int { return slices.Index(t.order, axis) })
		return tensor{b.node("Transpose", dims, of(b.spread(t, t.order)), intsAttribute("perm", permutation)), t.shape, order}
	}
	repeats := slices.Clone(dims)
	for _, axis := range t.order {
		repeats[slices.Index(order, axis)] = one
	}
	return tensor{b.node("Expand", dims, of(b.spread(t, order), b.vector(repeats...))), t.shape, order}
}

// arrange returns t with one ONNX axis for each group of its axes.
func (b *builder) arrange(t tensor, groups ...[]int) *value {
	order := filter(slices.Concat(groups...), func(axis int) bool { return !t.shape[axis].IsUnit() })
	return b.reshape(b.reorder(t, order).value, b.volumes(t.shape, groups...))
}

func (b *builder) volumes(shape ir.Shape, groups ...[]int) []size {
	return each(groups, func(group []int) size { return b.volume(shape.Pick(group)) })
}

// natural returns t in the form that its shape describes.
func (b *builder) natural(t tensor) *value {
	return b.arrange(t, singly(ir.AllAxes(len(t.shape)))...)
}
