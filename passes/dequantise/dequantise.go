// Package dequantise puts off turning few-bit numbers into floats for as long as it can.
//
// A model spells quantisation in float arithmetic: codes are cast, lose a zero point and are scaled. Here a product of
// two such tensors of bytes becomes an exact sum of integers, or one for each block that has scales of its own. Any other
// product decodes its weights in registers, and a look-up decodes only the rows that it fetches.
package dequantise

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// Program rewrites a program whose weights hold still.
func Program(p ir.Program) ir.Program {
	if !slices.ContainsFunc(p.Nodes(), func(n *ir.Node) bool { return isNarrow(n.Type) }) {
		return p
	}
	r := rewriter{fixed: ir.Fixed{}, forms: map[*ir.Node]*form{}, decodes: map[*ir.Node]bool{}}
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		r.Builder = simplify.Builder{Graph: g}
		switch old.Op {
		case ir.Contract:
			return r.contraction(g.Like(old, args...))
		case ir.Gather:
			return r.lookup(g.Like(old, args...))
		}
		return nil
	})
}

type rewriter struct {
	simplify.Builder
	fixed   ir.Fixed
	forms   map[*ir.Node]*form
	decodes map[*ir.Node]bool
}

func isByte(t ir.Type) bool   { return t == ir.Int8 || t == ir.Uint8 }
func isNarrow(t ir.Type) bool { return isByte(t) || t.IsNarrowFloat() }

// factor is an operand of a contraction as the contraction's domain sees it.
type factor struct {
	form  // without the outer scales
	at    ir.Map
	outer []*ir.Node // the scales that are the same for all terms of a sum, over the domain
}

func (r rewriter) contraction(n *ir.Node) *ir.Node {
	if r.fixed.Has(n) || !n.ResultMap().Tiles(n.Domain, n.Shape) {
		return n
	}
	weights := 1
	if r.fixed.Has(n.Args[0]) {
		weights = 0
	}
	a, b := r.factor(n, 1-weights), r.factor(n, weights)
	if a != nil && b != nil {
		if sums := r.integerProduct(n, *a, *b); sums != nil {
			return r.scaled(n, sums, slices.Concat(a.outer, b.outer))
		}
	}
	if b == nil || !r.fixed.Has(n.Args[weights]) {
		return n
	}
	if product := r.blockProduct(n, weights); product != nil {
		return product
	}
	return r.scaled(n, r.decodingProduct(n, n.Operand(1-weights), ir.Operand{Node: r.value(b.form), At: b.at}), b.outer)
}

// factor returns a contraction's k'th operand, or nil if that does not come from few bits.
func (r rewriter) factor(n *ir.Node, k int) *factor {
	whole := r.formOf(n.Args[k])
	if whole == nil {
		return nil
	}
	f := &factor{form: form{core: whole.core, zero: whole.zero}, at: n.Maps[k]}
	for _, scale := range whole.scales {
		if spread := r.View(scale, n.Domain, f.at); isSameForAllTerms(n, spread) {
			f.outer = append(f.outer, spread)
		} else {
			f.scales = append(f.scales, scale)
		}
	}
	return f
}

func isSameForAllTerms(n, overDomain *ir.Node) bool {
	return !slices.ContainsFunc(ir.ChangingAxes(overDomain), func(axis int) bool { return !n.ResultMap().Uses(axis) })
}

// scaled multiplies a contraction's sums by some scales over its domain. The fixed ones become one, when the weights load.
func (r rewriter) scaled(n, sums *ir.Node, scales []*ir.Node) *ir.Node {
	fixed := r.Graph.Splat(sums, 1)
	for _, scale := range scales {
		scale = r.lift(scale, n.ResultMap(), n.Shape)
		if r.isFixed(scale) {
			fixed = r.Apply(ir.Mul, fixed, scale)
		} else {
			sums = r.Apply(ir.Mul, sums, scale)
		}
	}
	return r.Apply(ir.Mul, sums, fixed)
}

// isFixed looks through the broadcast that gives a value the batch axis.
func (r rewriter) isFixed(n *ir.Node) bool { return n.Op == ir.Const || r.fixed.Has(n.BeneathViews()) }

// lift returns the tensor of a shape that has x[i] at m(i). It stays a broadcast along the axes along which x is one.
func (r rewriter) lift(x *ir.Node, m ir.Map, shape ir.Shape) *ir.Node {
	changing := ir.ChangingAxes(x)
	var targets []int
	var reached ir.Map
	for target, index := range m {
		if slices.ContainsFunc(index.Axes(), func(axis int) bool { return slices.Contains(changing, axis) }) {
			targets = append(targets, target)
			reached = append(reached, index)
		}
	}
	axes := reached.Used(len(x.Shape))
	small := r.Place(r.Narrow(x, axes), shape.Pick(targets), reached.After(ir.Embed(len(x.Shape), axes), len(axes)), 0)
	return r.View(small, shape, ir.Select(len(shape), targets...))
}
