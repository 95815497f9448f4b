package onnx

import (
	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators that make a tensor from attributes, sizes or positions.

func constant(n *node) tensor {
	for name, a := range n.attributes {
		switch name {
		case "value":
			return n.decode(a.GetT(), n.Output[0], false)
		case "value_float":
			return plain(n.b.Scalar(n.float(name, 0)), floatKind)
		case "value_floats":
			return n.vector(n.floats(name), floatKind)
		case "value_int":
			return n.integerVector(a.GetI()).squeeze(0)
		case "value_ints":
			return n.integerVector(a.GetInts()...)
		}
	}
	panic(term.Refusal("it has no value"))
}

func constantOfShape(n *node) tensor {
	fill := plain(n.b.Scalar(0), floatKind)
	if a := n.attributes["value"]; a != nil {
		fill = n.decode(a.GetT(), "value", false).reshape(nil)
	}
	return fill.expand(n.sizes(0, "the shape"))
}

func shapeOf(n *node) tensor {
	shape := n.input(0).shape()
	within := func(i int) int {
		if i < 0 {
			i += len(shape)
		}
		return max(min(i, len(shape)), 0)
	}
	start := within(n.int("start", 0))
	var values []float64
	for _, size := range shape[start:max(within(n.int("end", len(shape))), start)] {
		values = append(values, n.b.Element(size))
	}
	return n.vector(values, int64Kind)
}

func sizeOf(n *node) tensor {
	return plain(n.b.Scalar(n.b.Element(n.input(0).product(n.input(0).shape()...))), int64Kind)
}

func numberRange(n *node) tensor {
	own := n.input(0).kind
	wide := n.input(0).kind
	delta := n.number(2, "the step", 0)
	if n.input(0).isInteger() {
		wide = int64Kind // so that the span cannot overflow
	}
	scalar := func(i int) tensor { return n.input(i).reshape(nil).cast(wide) }
	start, limit, step := scalar(0), scalar(1), scalar(2)
	distance := limit.apply("-", start)
	stride := step
	if delta < 0 { // no open size is negative
		distance, stride = start.apply("-", limit), step.apply("neg")
	}
	span := distance.apply("/", stride).apply("ceil")
	if start.isInteger() && delta != 0 {
		span = distance.apply("+", stride.by("-", 1)).apply("quotient", stride)
	}
	count, ok := n.b.Size(span.constant("the length").Values()[0])
	switch {
	case count.Batched && count.IsUnit():
		return eachExample(n.b, wide).apply("*", step).apply("+", start).cast(own)
	case !ok || count.Batched:
		panic(term.Refusal("it counts through more than the batch, or has no end"))
	}
	count.Size = max(count.Size, 0)
	return plain(n.b.Positions(count.Dim), int64Kind).cast(wide).apply("*", step).apply("+", start).cast(own).rounded()
}

// diagonals returns column - row for each element of the matrices of x, as floats, which keeps a mask in vector code.
func diagonals(x tensor) tensor {
	return x.positions(x.rank()-1).cast(floatKind).apply("-", x.positions(x.rank()-2).cast(floatKind))
}

func trilu(n *node) tensor {
	x := n.ranked(0, 2)
	k := plain(n.b.Scalar(0), int64Kind)
	op := "<="
	if n.has(1) {
		k = n.input(1).reshape(nil)
	}
	if n.int("upper", 1) != 0 {
		op = ">="
	}
	return diagonals(x).apply(op, k.cast(floatKind)).where(x, x.scalar(0))
}

func eyeLike(n *node) tensor {
	x := n.ranked(0, 2)
	if dtype := n.int("dtype", 0); dtype != 0 {
		x.kind = kindOf(int32(dtype))
	}
	return diagonals(x).by("==", float64(n.int("k", 0))).as(x.kind)
}

func oneHot(n *node) tensor {
	indices := n.input(0).cast(int64Kind)
	values := n.ranked(2, 1)
	depth := max(n.whole(1, "the depth", 0), 0)
	axis := resolveAxis(n.int("axis", -1), indices.rank()+1)
	indices = indices.unsqueeze(axis)
	counting := plain(n.b.Positions(ir.Dim{Size: depth}), int64Kind).alongAxis(axis, indices.rank())
	hot := fromStart(indices, depth).apply("==", counting)
	off, on := values.run(0, 0, 1).reshape(nil), values.run(0, 1, 1).reshape(nil)
	if off.base.Is(0) && on.base.Is(1) {
		return hot.as(values.kind)
	}
	return hot.where(on, off)
}
