package rounding

import (
	"fmt"
	"slices"

	"github.com/netc/netc/ir"
)

// This file rounds the operands of products that have no weights, as attention's two have none.

// lineage names a value by the last weight on its longest chain of products. Unlike a node's number, that is the same
// in prediction, in training and in a stream.
type lineage struct {
	weight       string
	since, depth int // the products after that weight's, and all of them
}

func deepest(lineages map[*ir.Node]lineage, nodes []*ir.Node) (l lineage) {
	for _, n := range nodes {
		if lineages[n].depth > l.depth {
			l = lineages[n]
		}
	}
	return l
}

// computedSites returns both of a product of two computed values.
func computedSites(product *ir.Node, l lineage) (sites []Site) {
	for k, role := range []string{"left", "right"} {
		site := Site{User: product, Arg: k, Source: SourceOf(product.Args[k])}
		if site.IsShares() {
			role = "shares"
		}
		site.Name = fmt.Sprintf("%s:product%d.%s", l.weight, l.since, role)
		sites = append(sites, site)
	}
	return sites
}

// IsShares reports whether the site is a softmax along the axis that its product sums. What is rounded is then
// its exponentials, which span 0 to 1 in each row however long that is.
func (s Site) IsShares() bool {
	total := softmaxTotal(s.Source)
	return s.Weight == nil && total != nil && !slices.ContainsFunc(s.Source.Shape.NonUnitAxes(), func(axis int) bool {
		return total.Maps[0].Uses(axis) == slices.Contains(s.SummedAxes(), axis)
	})
}

// softmaxTotal returns the sum of the exponentials of a softmax, or nil if n is none.
// The softmax may give zeros for a row that is all hidden, by a floor under its total or by replacing NaN.
func softmaxTotal(n *ir.Node) *ir.Node {
	if n.Op == ir.Where && n.Args[1].Is(0) && isNaNTest(n.Args[0], n.Args[2]) {
		n = n.Args[2]
	}
	if n.Op == ir.WithGradient {
		n = n.Args[0]
	}
	if n.Op != ir.Div || n.Args[0].Op != ir.Exp || n.Args[0].Args[0].Op != ir.Sub {
		return nil
	}
	odds, shifted := n.Args[0], n.Args[0].Args[0]
	total, peak := reductionBehind(n.Args[1]), reductionBehind(shifted.Args[1])
	sumsOdds := total.Op == ir.Sum && total.Args[0] == odds
	isPeakOfScores := peak.Op == ir.ReduceMax && peak.Args[0] == shifted.Args[0]
	if !sumsOdds || !isPeakOfScores || !total.Maps[0].Equal(peak.Maps[0]) {
		return nil
	}
	return total
}

// reductionBehind looks through broadcasts, and through a floor that is too low to matter to a softmax.
func reductionBehind(n *ir.Node) *ir.Node {
	for n.Op == ir.View || n.Op == ir.StopGradient || n.Op == ir.Max && isConstBelow(n.Args[1], 1) {
		n = n.Args[0]
	}
	return n
}

func isConstBelow(n *ir.Node, limit float64) bool {
	n = n.BeneathViews()
	return n.Op == ir.Const && n.Value < limit
}

// isNaNTest recognises (x == x) < 1.
func isNaNTest(test, x *ir.Node) bool {
	if test.Op != ir.Less || !test.Args[1].Is(1) || test.Args[0].Op != ir.Cast {
		return false
	}
	equal := test.Args[0].Args[0]
	return equal.Op == ir.Equal && equal.Args[0] == x && equal.Args[1] == x
}

// roundShares divides the rounded exponentials by their own total, so that the shares still add up to 1.
// The total is at least 1, unless the whole row is hidden, which then gives zeros.
func (w *rewriter) roundShares(site Site) *ir.Node {
	sum := softmaxTotal(site.Source)
	odds := w.roundValue(w.copies[sum.Args[0]], site.Name, site.SummedAxes())
	total := w.Like(sum, odds)
	inverse := w.Apply(ir.Div, w.Splat(total, 1), w.Apply(ir.Max, total, w.Splat(total, 0.5)))
	return w.Apply(ir.Mul, odds, w.View(inverse, odds.Shape, sum.Maps[0]))
}
