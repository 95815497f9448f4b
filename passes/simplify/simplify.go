// Package simplify applies the algebra that is always a gain, to a whole program or to the nodes that another pass builds.
package simplify

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Program folds constants, composes views and shrinks work that broadcasting repeats.
func Program(p ir.Program) ir.Program {
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		return Builder{g}.Like(old, args...)
	})
}

// Builder builds simple nodes from simple arguments.
type Builder struct{ Graph *ir.Graph }

// Like is [ir.Graph.Like], simplified.
func (s Builder) Like(n *ir.Node, args ...*ir.Node) *ir.Node {
	switch {
	case n.Op.IsElementwise():
		return s.elementwise(n.Op, n.Type, args)
	case n.Op == ir.View:
		return s.View(args[0], n.Shape, n.Maps[0])
	case n.Op == ir.Sum, n.Op == ir.ReduceMax:
		if !n.Maps[0].Repeats(n.Points(0)) {
			return s.Place(args[0], n.Shape, n.Maps[0], 0)
		}
	case n.Op == ir.Place && len(args) == 1:
		return s.Place(args[0], n.Shape, n.Maps[0], n.Value)
	case n.Op == ir.Previous && n.Shape[n.Axis].IsUnit():
		return s.View(args[0], n.Shape, ir.Select(len(n.Shape), ir.AxesExcept(len(n.Shape), n.Axis)...))
	case n.Op == ir.Contract:
		a, b := args[0].Through(n.Maps[0], n.Domain), args[1].Through(n.Maps[1], n.Domain)
		return s.Graph.Contract(n.Domain, a, b, n.Shape, n.ResultMap())
	}
	return s.Graph.Like(n, args...)
}

// View is [ir.Graph.View], simplified.
func (s Builder) View(x *ir.Node, shape ir.Shape, m ir.Map) *ir.Node {
	source := x.Through(m, shape)
	switch source.Op {
	case ir.Const:
		return s.Graph.Const(x.Type, shape, source.Value)
	case ir.Index:
		return s.Graph.Index(shape, source.Maps[0][0].After(source.At, len(shape)))
	case ir.Place:
		for k, part := range source.Args {
			if part.Shape.Equal(shape) && source.Maps[k].Equal(source.At) {
				return part
			}
		}
	}
	return s.Graph.View(source.Node, shape, source.At)
}

// Place is [ir.Graph.Place] for one part, simplified.
func (s Builder) Place(x *ir.Node, shape ir.Shape, m ir.Map, fill float64) *ir.Node {
	if back, ok := m.Inverse(x.Shape, shape); ok {
		return s.View(x, shape, back)
	}
	return s.Graph.Place(shape, fill, []*ir.Node{x}, []ir.Map{m})
}

// Apply is [ir.Graph.Apply] for floats, simplified.
func (s Builder) Apply(op ir.Op, args ...*ir.Node) *ir.Node {
	return s.elementwise(op, ir.Float, args)
}

func (s Builder) elementwise(op ir.Op, t ir.Type, args []*ir.Node) *ir.Node {
	shape := args[0].Shape
	if !slices.ContainsFunc(args, func(arg *ir.Node) bool { return arg.Op != ir.Const }) {
		if value, ok := op.Fold(t, args); ok {
			return s.Graph.Const(t, shape, value)
		}
	}
	if narrower := s.unwidened(op, args); narrower != nil {
		if op == ir.Cast && narrower[0].Type == t {
			return narrower[0]
		}
		return s.elementwise(op, t, narrower)
	}
	if n := s.identity(op, args); n != nil {
		return n
	}
	if axes := ir.ChangingAxes(args...); len(axes) < len(shape.NonUnitAxes()) {
		narrowed := make([]*ir.Node, len(args))
		for k, arg := range args {
			narrowed[k] = s.Narrow(arg, axes)
		}
		return s.View(s.elementwise(op, t, narrowed), shape, ir.Select(len(shape), axes...))
	}
	return s.Graph.Add(ir.Node{Op: op, Type: t, Shape: shape, Args: args})
}

// identity applies the rules of algebra that hold for infinities and NaN too.
func (s Builder) identity(op ir.Op, args []*ir.Node) *ir.Node {
	x, y := args[0], args[len(args)-1]
	switch {
	case commutes(op) && x.Op == ir.Const && y.Op != ir.Const:
		return s.elementwise(op, y.Type, []*ir.Node{y, x})
	case (op == ir.Add || op == ir.Sub) && y.Is(0), (op == ir.Mul || op == ir.Div) && y.Is(1):
		return x
	case op == ir.Div && y.Op == ir.Const && y.Type == ir.Float && isPowerOfTwo(y.Value):
		return s.Apply(ir.Mul, x, s.Graph.Splat(y, 1/y.Value))
	case op == ir.Div && y.Op == ir.Const && y.Type == ir.Uint32 && isPowerOfTwo(y.Value): // vectors cannot divide integers
		bits := s.elementwise(ir.Cast, ir.Int, args[:1])
		shifted := s.Graph.Apply(ir.ShiftRight, bits, s.Graph.Const(ir.Int, y.Shape, math.Log2(y.Value)))
		return s.Graph.Cast(shifted, ir.Uint32)
	case op == ir.Mul && y.Is(-1) && y.Type == ir.Float:
		return s.Apply(ir.Neg, x)
	case op == ir.Neg && x.Op == ir.Neg:
		return x.Args[0]
	case op == ir.Add && y.Op == ir.Neg:
		return s.elementwise(ir.Sub, x.Type, []*ir.Node{x, y.Args[0]})
	case op == ir.Add && areApart(x, y):
		return s.Graph.Place(x.Shape, 0, slices.Concat(x.Args, y.Args), slices.Concat(x.Maps, y.Maps))
	case op == ir.Where && x.Is(0), op == ir.Where && args[1] == y:
		return y
	case op == ir.Where && x.Op == ir.Const:
		return args[1]
	case op == ir.Where && isNegation(x) && TestedForNaN(x) == nil: // which tells whoever imports the net what may be missing
		return s.elementwise(op, y.Type, []*ir.Node{x.Args[0].Args[0], y, args[1]})
	case op == ir.Where && x.Op == ir.View && IsOuterComparison(x.Args[0]):
		// Comparing again is cheaper than keeping a causal mask, which is as large as the scores of a head.
		mask := x.Args[0]
		inline := s.Graph.Apply(mask.Op, s.View(mask.Args[0], x.Shape, x.Maps[0]), s.View(mask.Args[1], x.Shape, x.Maps[0]))
		return s.Graph.Apply(ir.Where, inline, args[1], y)
	}
	return nil
}

// isNegation reports whether n is "not", as the library spells that.
func isNegation(n *ir.Node) bool {
	return n.Op == ir.Less && n.Args[1].Is(1) && n.Args[0].Op == ir.Cast && n.Args[0].Args[0].Type == ir.Bool
}

// TestedForNaN returns the x of a condition that is "not x == x", or else nil.
func TestedForNaN(condition *ir.Node) *ir.Node {
	if !isNegation(condition) {
		return nil
	}
	if test := condition.Args[0].Args[0]; test.Op == ir.Equal && test.Args[0] == test.Args[1] {
		return test.Args[0]
	}
	return nil
}

// IsOuterComparison reports whether n compares each element of one tensor with each of another.
func IsOuterComparison(n *ir.Node) bool {
	isWhole := func(arg *ir.Node) bool { return arg.Op != ir.View || !arg.Maps[0].Repeats(n.Shape) }
	return n.Op.IsComparison() && !slices.ContainsFunc(n.Args, isWhole)
}

func commutes(op ir.Op) bool { return op == ir.Add || op == ir.Mul || op == ir.Max || op == ir.Min }

// isPowerOfTwo leaves out those whose inverse a float32 might not hold.
func isPowerOfTwo(x float64) bool {
	const farthest = 100
	fraction, exponent := math.Frexp(x)
	return fraction == 0.5 && -farthest < exponent && exponent < farthest
}

// Narrow returns x along the given axes, at index 0 of the others.
func (s Builder) Narrow(x *ir.Node, axes []int) *ir.Node {
	return s.View(x, x.Shape.Pick(axes), ir.Embed(len(x.Shape), axes))
}
