package onnx

import (
	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// reduction converts an operator that combines the elements along some axes, which combine leaves with length 1.
func reduction(combine func(x tensor, axes ...int) tensor) conversion {
	return single(func(n *node) tensor {
		x := n.input(0)
		axes := resolveAxes(n.list("axes", 1), x.rank())
		if len(axes) == 0 && !n.flag("noop_with_empty_axes") {
			axes = ir.AllAxes(x.rank())
		}
		return n.kept(combine(x, axes...).rounded(), axes...)
	})
}

// kept drops the axes that have been reduced, unless the node keeps them.
func (n *node) kept(y tensor, axes ...int) tensor {
	if n.int("keepdims", 1) != 0 {
		return y
	}
	return y.squeeze(axes...)
}

func reducer(layer string) func(tensor, ...int) tensor {
	return func(x tensor, axes ...int) tensor { return x.reduce(layer, axes...) }
}

func sumOfSquares(x tensor, axes ...int) tensor { return x.by("**", 2).reduce("sum", axes...) }
func normL1(x tensor, axes ...int) tensor       { return x.apply("abs").reduce("sum", axes...) }

func normL2(x tensor, axes ...int) tensor {
	return x.onFloats(func(x tensor) tensor { return sumOfSquares(x, axes...).apply("sqrt") })
}

func logSum(x tensor, axes ...int) tensor {
	return x.onFloats(func(x tensor) tensor { return x.reduce("sum", axes...).apply("log") })
}

// mean divides integers exactly, which a product with the reciprocal would not.
func mean(x tensor, axes ...int) tensor {
	if x.kind.IsFloat() {
		return x.reduce("mean", axes...)
	}
	count := x.product(x.transpose(axes...).shape()...)
	return x.reduce("sum", axes...).by("quotient", x.base.Builder().Element(count))
}

func logSumExp(x tensor, axes ...int) tensor {
	const largest = 3e38 // an infinite maximum must not be taken off itself
	return x.onFloats(func(x tensor) tensor {
		greatest := x.reduce("amax", axes...).by("clamp", -largest, largest)
		return logSum(x.apply("-", greatest).apply("exp"), axes...).apply("+", greatest)
	})
}

// multiplyAlong multiplies the halves of each axis together until one element is left.
func multiplyAlong(x tensor, axes ...int) tensor {
	for _, axis := range axes {
		if x.length(axis) == 0 {
			x = x.margin(axis, 1, x.scalar(1))
		}
		for length := x.length(axis); length > 1; length = x.length(axis) {
			half := length / 2
			x = concat(axis, x.run(axis, 0, half).apply("*", x.run(axis, half, half)), x.run(axis, 2*half, length%2))
		}
	}
	return x
}

func argMax(n *node) tensor {
	x := n.input(0)
	axis := x.axis(n.int("axis", 0))
	fromEnd := n.flag("select_last_index")
	if n.GetOpType() == "ArgMin" {
		x = x.opposite()
	}
	if fromEnd {
		return n.kept(x.reversed(axis).argMax(axis).apply("neg").by("+", n.b.Element(term.Size{Dim: x.size(axis).Plus(-1)})), axis)
	}
	return n.kept(x.argMax(axis), axis)
}

func (t tensor) argMax(axis int) tensor {
	f := t.along(axis)
	return f.tensor(t.in(f).ArgMax(f.at(axis)), int64Kind)
}

// normalising converts Softmax and its kin. Before opset 13 they work along all axes from the given one.
func normalising(along func(x tensor, axis int) tensor) conversion {
	return single(func(n *node) tensor {
		x := n.input(0)
		if n.opset >= 13 {
			return along(x, x.axis(n.int("axis", -1)))
		}
		axis := x.axis(n.int("axis", 1))
		return along(x.merge(axis, x.rank()), axis).reshape(x.shape())
	})
}

func softmax(x tensor, axis int) tensor    { return x.across("softmax", []int{axis}) }
func logSoftmax(x tensor, axis int) tensor { return x.across("log_softmax", []int{axis}) }
func hardmax(x tensor, axis int) tensor {
	return x.argMax(axis).apply("==", x.positions(axis)).as(x.kind)
}

func cumSum(n *node) tensor {
	x := n.input(0)
	axis := x.axis(n.whole(1, "the axis", 0))
	if n.flag("reverse") {
		x = x.reversed(axis)
	}
	if n.flag("exclusive") {
		x = concat(axis, x.margin(axis, 1, x.scalar(0)), x).slice(axis, term.Cut{Count: x.size(axis).Dim, Step: 1})
	}
	x = x.across("cumsum", []int{axis})
	if n.flag("reverse") {
		return x.reversed(axis)
	}
	return x
}

func topK(n *node) []value {
	x := n.input(0)
	axis := x.axis(n.int("axis", -1))
	if x.isFoundAlong(axis) || x.size(axis).Varies() && n.has(1) && !n.input(1).isKnown() {
		return n.topAtMost(x, axis)
	}
	k := n.whole(1, "k", n.int("k", 0))
	if k < 1 || k > x.length(axis) {
		panic(term.Refusef("k is %d for axis %d of %s", k, axis, x))
	}
	indices := n.topIndices(x, axis, k)
	return []value{x.pick(axis, indices), indices}
}

func (n *node) topIndices(keys tensor, axis, k int) tensor {
	if n.int("largest", 1) == 0 {
		keys = keys.opposite()
	}
	f := keys.ending(axis)
	y := keys.in(f)
	return f.tensor(y.Call("top_indices", y.Shape.With(len(y.Shape)-1, k), term.Int("", k)), int64Kind)
}
