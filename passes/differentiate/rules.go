package differentiate

import (
	"math"

	"github.com/netc/netc/ir"
)

// gradient returns what dy, the gradient of y, contributes to the k'th of y's differentiable arguments.
func gradient(g *ir.Graph, y *ir.Node, k int, dy *ir.Node) *ir.Node {
	if y.Op.IsElementwise() {
		return elementwiseGradient(g, y, k, dy)
	}
	x := y.Args[k]
	switch y.Op {
	case ir.View:
		return g.Reduce(ir.Sum, dy, x.Shape, y.Maps[0])
	case ir.Sum, ir.Place:
		return g.View(dy, x.Shape, y.Maps[k])
	case ir.Gather:
		return g.Scatter(dy, y.Args[1], y.Axis, x.Shape, y.Maps[0])
	case ir.Scatter:
		return g.Gather(dy, y.Args[1], y.Axis, y.Maps[0])
	case ir.ReduceMax:
		return g.Apply(ir.Where, g.IsFirstMax(y), g.View(dy, x.Shape, y.Maps[0]), g.Splat(x, 0))
	case ir.Contract:
		return g.Contract(y.Domain, ir.Operand{Node: dy, At: y.ResultMap()}, y.Operand(1-k), x.Shape, y.Maps[k])
	case ir.Previous:
		first := g.Slice(dy, y.Axis, 0, 1, 1)
		if y.Reversed {
			first = g.Take(dy, y.Axis, -1, ir.Dim{Size: 1}, 1)
		}
		return g.ReduceAxes(ir.Sum, first, y.Axis)
	case ir.WithGradient:
		cotangent, _, gradients := y.Declared()
		return instantiate(g, gradients[k], cotangent.ID, map[*ir.Node]*ir.Node{cotangent: dy})
	}
	panic("passes: no gradient rule for " + y.String())
}

func elementwiseGradient(g *ir.Graph, y *ir.Node, k int, dy *ir.Node) *ir.Node {
	x, apply := y.Args[k], g.Apply
	constant := func(value float64) *ir.Node { return g.Splat(y, value) }
	times := func(factor *ir.Node) *ir.Node { return apply(ir.Mul, dy, factor) }
	switch y.Op {
	case ir.Add:
		return dy
	case ir.Neg:
		return apply(ir.Neg, dy)
	case ir.Sub:
		return times(constant(1 - 2*float64(k)))
	case ir.Mul:
		return times(y.Args[1-k])
	case ir.Div:
		if k == 1 {
			dy = apply(ir.Neg, times(y))
		}
		return apply(ir.Div, dy, y.Args[1])
	case ir.Rem:
		if k == 0 {
			return dy
		}
		return times(apply(ir.Div, apply(ir.Sub, y, y.Args[0]), x))
	case ir.Pow:
		return times(powerSlope(g, y, k))
	case ir.Abs:
		return times(apply(ir.Sign, x))
	case ir.Sqrt:
		return apply(ir.Div, times(constant(0.5)), y)
	case ir.Exp:
		return times(y)
	case ir.Log:
		return apply(ir.Div, dy, x)
	case ir.Tanh:
		return times(apply(ir.Sub, constant(1), apply(ir.Mul, y, y)))
	case ir.Sigmoid:
		return times(apply(ir.Mul, y, apply(ir.Sub, constant(1), y)))
	case ir.Softplus:
		return times(apply(ir.Sigmoid, x))
	case ir.Erf:
		return times(apply(ir.Mul, apply(ir.Exp, apply(ir.Neg, apply(ir.Mul, x, x))), constant(2/math.SqrtPi)))
	case ir.Sin:
		return times(apply(ir.Cos, x))
	case ir.Cos:
		return apply(ir.Neg, times(apply(ir.Sin, x)))
	case ir.Max, ir.Min:
		return extremeGradient(g, y, x, y.Args[1-k], dy)
	case ir.Where:
		args := []*ir.Node{y.Args[0], constant(0), constant(0)}
		args[k] = dy
		return apply(ir.Where, args...)
	}
	panic("passes: no gradient rule for " + y.String())
}

// powerSlope returns the derivative of a power by its base or its exponent. At a base of 0 it is PyTorch's,
// except that a root gives 0 for infinity, which would make NaN of every gradient before it.
func powerSlope(g *ir.Graph, y *ir.Node, k int) *ir.Node {
	base, exponent := y.Args[0], y.Args[1]
	zero, one := g.Splat(y, 0), g.Splat(y, 1)
	atZero := g.Apply(ir.Equal, base, zero)
	if k == 1 {
		isFlat := g.Apply(ir.Where, atZero, g.Apply(ir.LessEqual, zero, exponent), atZero)
		return g.Apply(ir.Where, isFlat, zero, g.Apply(ir.Mul, y, g.Apply(ir.Log, base)))
	}
	isFlat := g.Apply(ir.Equal, g.Apply(ir.Where, atZero, g.Apply(ir.Floor, exponent), exponent), zero)
	return g.Apply(ir.Where, isFlat, zero, g.Apply(ir.Mul, exponent, g.Apply(ir.Pow, base, g.Apply(ir.Sub, exponent, one))))
}

// extremeGradient follows PyTorch: relu, whose other argument is a Const, passes nothing at its corner,
// and any other two arguments share a tie.
func extremeGradient(g *ir.Graph, y, x, other, dy *ir.Node) *ir.Node {
	loses := func(op ir.Op, a, b *ir.Node) *ir.Node {
		if y.Op == ir.Min {
			a, b = b, a
		}
		return g.Apply(op, a, b)
	}
	zero := g.Splat(y, 0)
	if other.Op == ir.Const {
		// Asking y, not x, spares the forward pass from keeping both.
		return g.Apply(ir.Where, loses(ir.LessEqual, y, other), zero, dy)
	}
	shared := g.Apply(ir.Where, g.Apply(ir.Equal, x, other), g.Apply(ir.Mul, dy, g.Splat(y, 0.5)), dy)
	return g.Apply(ir.Where, loses(ir.Less, x, other), zero, shared)
}

// instantiate rebuilds a declared gradient with its placeholder, whose ID is given, replaced.
func instantiate(g *ir.Graph, n *ir.Node, placeholder int, replaced map[*ir.Node]*ir.Node) *ir.Node {
	if n.ID < placeholder {
		return n
	}
	if replaced[n] == nil {
		args := make([]*ir.Node, len(n.Args))
		for k, arg := range n.Args {
			args[k] = instantiate(g, arg, placeholder, replaced)
		}
		replaced[n] = g.Like(n, args...)
	}
	return replaced[n]
}
