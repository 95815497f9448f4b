// Package analysis works out facts about the nodes of a graph: what values they take, and what reaches them.
package analysis

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Interval holds all the values that a node can take.
type Interval struct{ Low, High float64 }

// Bounds remembers the interval of each node. Losses use it to tell probabilities from logits.
// To set a node's interval is to promise it.
type Bounds map[*ir.Node]Interval

var unbounded = Interval{math.Inf(-1), math.Inf(1)}

func hull(values ...float64) Interval {
	if slices.ContainsFunc(values, math.IsNaN) {
		return unbounded
	}
	return Interval{slices.Min(values), slices.Max(values)}
}

// Of returns the interval of a node.
func (b Bounds) Of(n *ir.Node) Interval {
	known, ok := b[n]
	if !ok {
		known = b.derive(n)
		if n.Type.IsInteger() {
			known = known.asIntegers(n.Type)
		}
		b[n] = known
	}
	return known
}

// asIntegers returns the interval of the numbers in i once they have lost their fractions and wrapped round.
func (i Interval) asIntegers(t ir.Type) Interval {
	whole := Interval{math.Trunc(i.Low), math.Trunc(i.High)}
	if t.HoldsNumber(whole.Low) && t.HoldsNumber(whole.High) && max(-whole.Low, whole.High) < ir.ExactConstants {
		return whole
	}
	return Interval{t.Number(t.Least()), t.Number(t.Greatest())}
}

func (b Bounds) derive(n *ir.Node) Interval {
	if n.Type == ir.Bool {
		return Interval{0, 1}
	}
	switch n.Op {
	case ir.Const:
		return hull(n.Value)
	case ir.Read:
		return boundsOf(n.Var)
	case ir.Index:
		if !n.Shape.HasBatch() || n.Maps[0][0].Steps[0] == 0 {
			low, high := n.Maps[0][0].Range(n.Shape)
			return Interval{float64(low), float64(high)}
		}
	case ir.Sin, ir.Cos:
		return Interval{-1, 1}
	case ir.View, ir.Gather, ir.Cast, ir.ReduceMax, ir.Append, ir.StopGradient, ir.WithGradient:
		return b.Of(n.Args[0])
	case ir.Where:
		if isHeldAboveZero(n) {
			return hull(0, max(b.Of(n.Args[1]).High, 0))
		}
		return b.union(n.Args[1:])
	case ir.Place:
		parts := b.union(n.Args)
		if n.IsCovered() {
			return parts
		}
		return hull(parts.Low, parts.High, n.Value)
	case ir.Sum:
		x, terms := b.Of(n.Args[0]), math.Ceil(float64(n.Args[0].Shape.Len())/float64(n.Shape.Len()))
		return hull(x.Low, x.High, x.Low*terms, x.High*terms)
	case ir.Abs:
		x := b.Of(n.Args[0])
		return Interval{0, max(-x.Low, x.High)}
	case ir.Neg, ir.Sign, ir.Floor, ir.Sqrt, ir.Exp, ir.Log, ir.Tanh, ir.Sigmoid, ir.Softplus, ir.Erf:
		x := b.Of(n.Args[0])
		return hull(n.Op.Evaluate(ir.Float, x.Low), n.Op.Evaluate(ir.Float, x.High))
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Max, ir.Min, ir.Pow:
		return b.binary(n)
	}
	return unbounded
}

func boundsOf(v *ir.Variable) Interval {
	switch {
	case v.Classes > 0:
		return Interval{0, float64(v.Classes - 1)}
	case v.Role == ir.Table && v.Type.IsInteger():
		return hull(v.Values...)
	}
	return unbounded
}

// isHeldAboveZero recognises where(0 <= x, minimum(x, last), 0) for a constant last from 0 up, as as_class spells it.
func isHeldAboveZero(n *ir.Node) bool {
	test, yes, no := n.Args[0], n.Args[1], n.Args[2]
	return no.Is(0) && test.Op == ir.LessEqual && test.Args[0].Is(0) &&
		yes.Op == ir.Min && yes.Args[0] == test.Args[1] && yes.Args[1].Op == ir.Const && yes.Args[1].Value >= 0
}

func (b Bounds) union(nodes []*ir.Node) Interval {
	var ends []float64
	for _, n := range nodes {
		ends = append(ends, b.Of(n).Low, b.Of(n).High)
	}
	return hull(ends...)
}

// binary relies on each operation being monotonic in each argument, away from a zero divisor and a negative base.
func (b Bounds) binary(n *ir.Node) Interval {
	x, y := b.Of(n.Args[0]), b.Of(n.Args[1])
	switch {
	case n.Op == ir.Div && x.Low >= 0 && isSumOf(n.Args[1], n.Args[0]):
		return Interval{0, 1}
	case n.Op == ir.Div && y.Low <= 0 && y.High >= 0, n.Op == ir.Pow && x.Low < 0:
		return unbounded
	}
	at := func(x, y float64) float64 { return n.Op.Evaluate(ir.Float, x, y) }
	return hull(at(x.Low, y.Low), at(x.Low, y.High), at(x.High, y.Low), at(x.High, y.High))
}

func isSumOf(total, x *ir.Node) bool {
	total = total.BeneathViews()
	return total.Op == ir.Sum && total.Args[0] == x
}
