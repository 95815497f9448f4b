package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// interval holds all the values that a node can take. Losses use it to tell probabilities from logits.
type interval struct{ low, high float64 }

var unbounded = interval{math.Inf(-1), math.Inf(1)}

func hull(values ...float64) interval {
	if slices.ContainsFunc(values, math.IsNaN) {
		return unbounded
	}
	return interval{slices.Min(values), slices.Max(values)}
}

func (e *elaborator) bounds(n *ir.Node) interval {
	known, ok := e.ranges[n]
	if !ok {
		known = e.deriveBounds(n)
		e.ranges[n] = known
	}
	return known
}

func (e *elaborator) deriveBounds(n *ir.Node) interval {
	if n.Type == ir.Bool {
		return interval{0, 1}
	}
	switch n.Op {
	case ir.Const:
		return hull(n.Value)
	case ir.Sin, ir.Cos:
		return interval{-1, 1}
	case ir.View, ir.Gather, ir.Cast, ir.ReduceMax, ir.StopGradient, ir.WithGradient:
		return e.bounds(n.Args[0])
	case ir.Where:
		return e.union(n.Args[1:])
	case ir.Place:
		parts := e.union(n.Args)
		if isCovered(n) {
			return parts
		}
		return hull(parts.low, parts.high, n.Value)
	case ir.Sum:
		x, terms := e.bounds(n.Args[0]), math.Ceil(float64(n.Args[0].Shape.Len())/float64(n.Shape.Len()))
		return hull(x.low, x.high, x.low*terms, x.high*terms)
	case ir.Abs:
		x := e.bounds(n.Args[0])
		return interval{0, max(-x.low, x.high)}
	case ir.Neg, ir.Sign, ir.Floor, ir.Sqrt, ir.Exp, ir.Log, ir.Tanh, ir.Sigmoid, ir.Softplus, ir.Erf:
		x := e.bounds(n.Args[0])
		return hull(n.Op.Evaluate(ir.Float, x.low), n.Op.Evaluate(ir.Float, x.high))
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Max, ir.Min:
		return e.binaryBounds(n)
	}
	return unbounded
}

func (e *elaborator) union(nodes []*ir.Node) interval {
	var ends []float64
	for _, n := range nodes {
		ends = append(ends, e.bounds(n).low, e.bounds(n).high)
	}
	return hull(ends...)
}

// binaryBounds relies on each operation being monotonic in each argument, away from a zero divisor.
func (e *elaborator) binaryBounds(n *ir.Node) interval {
	x, y := e.bounds(n.Args[0]), e.bounds(n.Args[1])
	switch {
	case n.Op == ir.Div && x.low >= 0 && isSumOf(n.Args[1], n.Args[0]):
		return interval{0, 1}
	case n.Op == ir.Div && y.low <= 0 && y.high >= 0:
		return unbounded
	}
	at := func(x, y float64) float64 { return n.Op.Evaluate(ir.Float, x, y) }
	return hull(at(x.low, y.low), at(x.low, y.high), at(x.high, y.low), at(x.high, y.high))
}

func isSumOf(total, x *ir.Node) bool {
	for total.Op == ir.View {
		total = total.Args[0]
	}
	return total.Op == ir.Sum && total.Args[0] == x
}

// isCovered reports whether the parts of a Place leave no room for its fill.
func isCovered(place *ir.Node) bool {
	filled := 0
	for k, part := range place.Args {
		if !place.Maps[k].Follows(part.Shape, place.Shape) {
			return false
		}
		filled += part.Shape.Len()
	}
	return filled == place.Shape.Len()
}

// beforeSigmoid returns the logits of which n is the sigmoid, rearranged as n is, or nil.
func (e *elaborator) beforeSigmoid(n *ir.Node, known map[*ir.Node]*ir.Node) *ir.Node {
	if logits, ok := known[n]; ok {
		return logits
	}
	known[n] = nil
	e.spend(callSteps)
	var moved int
	switch {
	case n.Op == ir.Sigmoid:
		known[n] = n.Args[0]
		return n.Args[0]
	case n.Op == ir.View || n.Op == ir.Gather:
		moved = 1
	case n.Op == ir.Place && isCovered(n):
		moved = len(n.Args)
	default:
		return nil
	}
	args := slices.Clone(n.Args)
	for k := range moved {
		if args[k] = e.beforeSigmoid(args[k], known); args[k] == nil {
			return nil
		}
	}
	known[n] = e.g.Like(n, args...)
	return known[n]
}
