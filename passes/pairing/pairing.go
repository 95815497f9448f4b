// Package pairing lets dense layers and attention's scores take their terms in pairs (see [ir.Graph.Paired]), where that is safe.
//
// Pairs add inputs to weights, so both must be of one size, or the lesser loses its digits. Only a normalisation
// says how large a value is whatever the net is given. So this follows the size of each feature from there,
// divides the feature by it, and brings each unit's weights to the same size.
package pairing

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/differentiate"
	"github.com/netc/netc/passes/simplify"
)

// The least terms of a sum and units of a layer at which pairs pay for scaling and correcting.
const leastTerms, leastUnits = 2 * ir.PairPeriod, 96

// tiny keeps the inverse of a size finite, and its square too.
const tiny = 0x1p-60

// Program rewrites a program whose weights hold still. It leaves one with few bits alone, since codes cannot be rescaled.
func Program(p ir.Program) ir.Program {
	nodes := p.Nodes()
	if !slices.ContainsFunc(nodes, isNormalised) || slices.ContainsFunc(nodes, isCodes) {
		return p
	}
	r := rewriter{fixed: ir.Fixed{}, sizes: map[*ir.Node]*size{}}
	cycles := p.Loops()
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		r.Builder = simplify.Builder{Graph: g}
		if old.Op == ir.Contract && cycles[old] == nil {
			return r.contraction(old, g.Like(old, args...))
		}
		r.sizes[old] = r.sizeOf(old, args)
		return nil
	})
}

// Count returns how many of the products behind a model's outputs are in pairs.
func Count(model *ir.Model) int {
	p := Program(simplify.Program(differentiate.Program(ir.Program{{Assigns: model.Outputs}})))
	return len(slices.DeleteFunc(p.Nodes(), func(n *ir.Node) bool { return !n.IsPaired }))
}

func isCodes(n *ir.Node) bool {
	return n.Op == ir.Read && n.Var.Role != ir.Input && n.Type.IsNarrow() || n.Op == ir.Quantise
}

type rewriter struct {
	simplify.Builder
	fixed ir.Fixed
	sizes map[*ir.Node]*size // of the old nodes; nil where it is not known
}

// contraction notes the size of an old one's result, and returns its new form in pairs if they pay.
func (r rewriter) contraction(old, n *ir.Node) *ir.Node {
	first, second := r.sizes[old.Args[0]], r.sizes[old.Args[1]]
	switch {
	case first != nil && second != nil:
		return r.scores(n, first, second)
	case first != nil && r.fixed.Has(n.Args[1]):
		return r.dense(old, n, first)
	}
	r.sizes[old] = r.sizeOfMean(old)
	return n
}

// dense is contraction for an input of a given size, and weights.
func (r rewriter) dense(old, n *ir.Node, given *size) *ir.Node {
	rank := len(n.Domain)
	back, isPlain := n.ResultMap().Inverse(n.Domain, n.Shape)
	summed := n.SummedAxes()
	if !isPlain || len(summed) != 1 {
		return n
	}
	features := r.atLeastTiny(r.overDomain(n, 0, r.magnitude(given)))
	if !slices.Equal(ir.ChangingAxes(features), summed) && features.Op != ir.Const {
		return n
	}
	terms := n.Domain[summed[0]].Size
	weights := r.Apply(ir.Mul, r.overDomain(n, 1, n.Args[1]), features)
	units := r.atLeastTiny(r.rootMeanSquares(weights, summed[0]))
	lengths := r.Apply(ir.Mul, units, r.Graph.Splat(units, math.Sqrt(float64(terms))))
	r.sizes[old] = &size{centre: r.Graph.Splat(n, 0), spread: r.View(lengths, n.Shape, back)}

	toInput, readsAll := n.Maps[0].Inverse(n.Domain, n.Args[0].Shape)
	if !readsAll || !isWorthPairing(n, terms) {
		return n
	}
	input := r.divided(n.Args[0], r.View(features, n.Args[0].Shape, toInput))
	used := n.Maps[1].Used(rank)
	even := ir.Operand{Node: r.Narrow(r.divided(weights, units), used), At: ir.Select(rank, used...)}
	times := func(input *ir.Node) *ir.Node {
		product := r.Graph.Contract(n.Domain, ir.Operand{Node: input, At: n.Maps[0]}, even, n.Shape, n.ResultMap())
		return r.Apply(ir.Mul, r.Graph.Paired(product, summed[0]), r.View(units, n.Shape, back))
	}
	if given.isShifted() {
		return times(input)
	}
	// A row may be far below the known size, or all zeros, so each is measured and brought up to it.
	rows := r.rootMeanSquares(input, n.Maps[0].IndexedBy(summed[0]))
	return r.Apply(ir.Mul, times(r.divided(input, r.atLeastTiny(rows))), r.View(r.overDomain(n, 0, rows), n.Shape, back))
}

// isWorthPairing reports whether a dense layer is large enough, and has rows other than the batch.
// Every program of a net must choose alike, or each would pack weights of its own, so their number does not count.
func isWorthPairing(n *ir.Node, terms int) bool {
	return len(n.Shape) > 2 && terms >= leastTerms && n.Args[1].Shape.Len() >= leastUnits*terms
}

// overDomain returns x, which has the shape of a contraction's k'th operand, at each point of its domain.
func (r rewriter) overDomain(n *ir.Node, k int, x *ir.Node) *ir.Node {
	return r.View(x, n.Domain, n.Maps[k])
}

// divided returns x times an inverse, which is taken only once.
func (r rewriter) divided(x, by *ir.Node) *ir.Node { return r.Apply(ir.Mul, x, r.inverse(by)) }

func (r rewriter) inverse(x *ir.Node) *ir.Node { return r.Apply(ir.Div, r.Graph.Splat(x, 1), x) }

// rootMeanSquares returns those of x along an axis, all along that axis.
func (r rewriter) rootMeanSquares(x *ir.Node, along int) *ir.Node {
	kept := slices.DeleteFunc(ir.ChangingAxes(x), func(axis int) bool { return axis == along })
	small := r.Narrow(x, append(slices.Clone(kept), along))
	squares := r.Graph.ReduceAxes(ir.Sum, r.Apply(ir.Mul, small, small), len(kept))
	means := r.Apply(ir.Div, squares, r.Graph.Splat(squares, float64(x.Shape[along].Size)))
	return r.View(r.Apply(ir.Sqrt, means), x.Shape, ir.Select(len(x.Shape), kept...))
}

func (r rewriter) atLeastTiny(x *ir.Node) *ir.Node { return r.Apply(ir.Max, x, r.Graph.Splat(x, tiny)) }
