package scores

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// Softmax is a quotient of exponentials by their sum.
type Softmax struct {
	Odds  *ir.Node // the exponentials
	Total *ir.Node // the divisor, of their shape
	sum   ir.Operand
}

// AsSoftmax takes n apart, if it is one. Its total may have a floor, which leaves a row of zeros as it is.
func AsSoftmax(n *ir.Node) (s Softmax, ok bool) {
	if n.Op != ir.Div || n.Args[0].Op != ir.Exp {
		return s, false
	}
	s = Softmax{Odds: n.Args[0], Total: n.Args[1], sum: n.Args[1].Viewed()}
	if s.sum.Op == ir.Max && s.sum.Args[1].Op == ir.Const {
		s.sum = s.sum.Args[0].Through(s.sum.At, n.Shape)
	}
	return s, spreads(s.sum, ir.Sum, s.Odds)
}

// IsShifted reports whether each row has lost its greatest element before the exponential.
// Its total is then at least 1, or else NaN.
func (s Softmax) IsShifted() bool {
	exponent := s.Odds.Args[0]
	if exponent.Op != ir.Sub {
		return false
	}
	greatest := exponent.Args[1].Viewed()
	return spreads(greatest, ir.ReduceMax, exponent.Args[0]) && greatest.At.Equal(s.sum.At)
}

// TotalOf returns the sums of other odds along the same rows.
func (s Softmax) TotalOf(b simplify.Builder, odds *ir.Node) *ir.Node {
	return b.View(b.Like(s.sum.Node, odds), odds.Shape, s.sum.At)
}

// spreads reports whether each element of x meets the reduction of its own row.
func spreads(reduction ir.Operand, op ir.Op, x *ir.Node) bool {
	return reduction.Op == op && reduction.Args[0] == x && reduction.At.Equal(reduction.Maps[0].Within(x.Shape))
}

// AsMean reports whether a contraction takes means of one operand, weighted by the rows of a softmax.
// It returns that softmax, and which operand that is.
func AsMean(n *ir.Node) (s Softmax, shares int, ok bool) {
	for k, arg := range n.Args {
		s, isSoftmax := AsSoftmax(arg)
		if !isSoftmax || !n.ResultMap().Tiles(n.Domain, n.Shape) {
			continue
		}
		rows := s.Total.Through(n.Maps[k], n.Domain).At
		if !slices.ContainsFunc(n.SummedAxes(), rows.Uses) {
			return s, k, true
		}
	}
	return s, 0, false
}
