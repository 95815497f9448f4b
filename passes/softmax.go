package passes

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/scores"
	"github.com/netc/netc/passes/simplify"
)

// guardFirst moves a guard that turns a softmax's NaN into 0 ahead of its exponential, so that the rest of the
// compiler sees a softmax. PyTorch exports its attention with that guard.
func guardFirst(p ir.Program) ir.Program {
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op != ir.Where || !args[1].Is(0) || simplify.TestedForNaN(args[0]) != args[2] {
			return nil
		}
		softmax, ok := scores.AsSoftmax(args[2])
		if !ok || !softmax.IsShifted() {
			return nil
		}
		// A row whose total is NaN has exponents of NaN and -Inf alone, so all its odds become 0.
		b, exponent := simplify.Builder{Graph: g}, softmax.Odds.Args[0]
		guarded := g.Apply(ir.Where, g.Apply(ir.Equal, exponent, exponent), exponent, g.Splat(exponent, math.Inf(-1)))
		odds := g.Apply(ir.Exp, guarded)
		const floor = 0.5 // only a total of 0 is below it
		return b.Apply(ir.Div, odds, b.Apply(ir.Max, softmax.TotalOf(b, odds), g.Splat(odds, floor)))
	})
}

// divideLast moves a softmax's division past the contraction that it weighs, where there is much less to divide.
func divideLast(p ir.Program) ir.Program {
	cycles := p.Loops()
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op != ir.Contract || cycles[old] != nil {
			return nil
		}
		b, n := simplify.Builder{Graph: g}, g.Like(old, args...)
		softmax, k, ok := scores.AsMean(n)
		if !ok || softmax.Odds.Shape.Len() < 2*n.Shape.Len() {
			return n
		}
		odds := ir.Operand{Node: softmax.Odds, At: n.Maps[k]}
		sums, at := compact(g, g.Contract(n.Domain, odds, n.Operand(1-k), n.Shape, n.ResultMap()))
		totals := b.Narrow(b.View(softmax.Total, n.Domain, n.Maps[k]), n.ResultMap().Used(len(n.Domain)))
		return b.Place(b.Apply(ir.Div, sums, totals), n.Shape, at, 0)
	})
}
