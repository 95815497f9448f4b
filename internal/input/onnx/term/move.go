package term

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// Reshape returns the same elements in another shape.
func (x *Term) Reshape(shape ir.Shape) *Term {
	switch {
	case x.Shape.Equal(shape):
		return x
	case x.Shape.Len() != shape.Len():
		panic(Refusef("the shape %s cannot become %s", x.Shape, shape))
	case x.op == "reshape":
		return x.operand(0).Reshape(shape)
	case x.IsConstant():
		key := Term{op: "reshape", Shape: shape, args: []Arg{Operand("", x)}}
		if x.b.terms[key.key()] == nil {
			x.b.terms[key.key()] = x.b.fresh(Term{op: opConstant, Shape: shape, Type: x.Type, values: x.values, learned: x.learned, Label: x.Label})
		}
		return x.b.terms[key.key()]
	}
	if value, ok := x.Uniform(); ok {
		return x.like(value).Broadcast(shape)
	}
	return x.Call("reshape", shape, x.b.Sizes(shape))
}

// Transpose returns x with the axis order[k] in position k.
func (x *Term) Transpose(order ...int) *Term {
	shape := x.Shape.Pick(order)
	moved, own := x.long(order), x.long(ir.AllAxes(len(order)))
	switch {
	case slices.Equal(moved, own):
		return x.Reshape(shape)
	case x.op == "transpose":
		return x.operand(0).Transpose(ints.Pick(x.axes, order)...)
	case x.op == "reshape" && x.operand(0).op == "transpose":
		// If the reshape only adds or drops axes of length 1, the two transpositions are one.
		before := x.operand(0)
		if axes := before.long(ir.AllAxes(len(before.Shape))); before.Shape.Pick(axes).Equal(x.Shape.Pick(own)) {
			through := ir.AxesExcept(len(before.Shape), axes...)
			for _, axis := range moved {
				through = append(through, axes[slices.Index(own, axis)])
			}
			return before.Transpose(through...).Reshape(shape)
		}
	}
	args := []Arg{Operand("", x), Source("", joinInts(order)).Unless(len(order) == 2)}
	return x.b.add(Term{op: "transpose", Shape: shape, axes: order, args: args}, func() elements {
		return x.values.strided(shape, 0, ints.Pick(x.Shape.Strides(), order))
	})
}

// moved does to y what x, which is a reshape, a transposition or a broadcast, does to its operand.
func (x *Term) moved(y *Term) *Term {
	switch x.op {
	case "reshape":
		return y.Reshape(x.Shape)
	case "transpose":
		return y.Transpose(x.axes...)
	}
	return y.Broadcast(x.Shape)
}

// long returns those of some axes that are longer than 1.
func (x *Term) long(axes []int) []int {
	return slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return x.Shape[axis].IsUnit() })
}

// Broadcast repeats x to fill a shape, matching the last axes.
func (x *Term) Broadcast(shape ir.Shape) *Term {
	CheckShape(shape)
	switch common, ok := x.Shape.Common(shape); {
	case !ok || !common.Equal(shape):
		panic(Refusef("the shape %s does not stretch to %s", x.Shape, shape))
	case x.Shape.Len() == shape.Len() && x.Shape.Varies() == shape.Varies():
		return x.Reshape(shape)
	case x.op == "broadcast":
		return x.operand(0).Broadcast(shape)
	}
	return x.b.add(Term{op: "broadcast", Shape: shape, args: []Arg{Operand("", x), x.b.Sizes(shape)}}, func() elements {
		return x.values.strided(shape, 0, stretchSteps(x.Shape, len(shape)))
	})
}

// Concat joins tensors along an axis.
func Concat(axis int, parts ...*Term) *Term {
	const mostSpliced = 16 // parts of a part that is itself joined, or a chain of joins would take quadratic space
	shape := parts[0].Shape.With(axis, 0)
	b := parts[0].b
	if fill, isUniform := parts[0].Uniform(); isUniform && len(parts) > 1 && b.growth != nil && parts[0].Shape[axis] == b.growth.past {
		return Concat(axis, parts[1:]...).behindPast(axis, fill)
	}
	var kept []*Term
	for _, part := range parts {
		if len(part.Shape) != len(shape) || !part.Shape.With(axis, 0).Equal(shape.With(axis, 0)) {
			panic(Refusef("the shapes %s and %s must agree in every axis but the one that joins them", parts[0].Shape, part.Shape))
		}
		total, ok := b.Sum(Size{Dim: shape[axis]}, Size{Dim: part.Shape[axis]}, 1)
		if !ok {
			panic(Refusef("a net may have at most %d run-time lengths, each different sum of them counted as one", ir.MaxLengths))
		}
		shape[axis] = total.Dim
		if part.op == "concat" && part.axes[0] == axis && len(part.args) <= mostSpliced {
			kept = append(kept, part.operands()...)
		} else if part.Shape.Len() > 0 {
			kept = append(kept, part)
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	t := Term{op: "concat", Shape: shape, axes: []int{axis}}
	for _, part := range kept {
		t.args = append(t.args, Operand("", part))
	}
	t.args = append(t.args, Int("axis", axis).Unless(axis == 0))
	return b.add(t, func() elements {
		values := make([]elements, len(kept))
		for k, part := range kept {
			values[k] = part.values
		}
		return interleaved(shape[:axis].Len(), values)
	})
}

// Positions returns 0, 1, … up to a length.
func (b *Builder) Positions(length ir.Dim) *Term {
	shape := ir.Shape{length}
	t := Term{op: "positions", Shape: shape, args: []Arg{b.Sizes(shape)}}
	if length.Size > ir.ExactIntegers {
		return b.add(t, nil).Convert(ir.Int64)
	}
	return b.add(t, func() elements {
		values := make([]float64, length.Size)
		for i := range values {
			values[i] = float64(i)
		}
		return listed(values)
	})
}
