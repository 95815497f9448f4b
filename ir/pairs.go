package ir

import "slices"

// This file spells Winograd's inner product, a₀b₀ + a₁b₁ = (a₀ + b₁)(a₁ + b₀) - a₀a₁ - b₀b₁. It trades a multiplication
// for two additions, so it serves processors whose adders stand idle beside their multipliers.

// In each whole PairPeriod of a sum, each of the first PairDistance terms pairs with the one that far on.
// The last third stay as they are, which keeps as many multipliers busy as adders.
const (
	PairDistance = 16
	PairPeriod   = 3 * PairDistance
)

// Paired returns a contraction, of floats along one axis, whose terms a target may take in pairs.
// That target's sums are too great by each operand's own products of pairs, so their Excess is taken away.
func (g *Graph) Paired(contraction *Node, summed int) *Node {
	marked := *contraction
	marked.IsPaired = true
	back, _ := marked.ResultMap().Inverse(marked.Domain, marked.Shape)
	own := func(k int) *Node {
		x := g.ownProducts(marked.Operand(k), marked.Domain, summed)
		return g.View(x.Node, marked.Shape, x.At.After(back, len(marked.Shape)))
	}
	return g.Apply(Sub, g.Add(marked), g.Apply(Excess, g.Apply(Add, own(0), own(1))))
}

// ownProducts adds up an operand's first element of each pair times its second.
func (g *Graph) ownProducts(x Operand, domain Shape, summed int) Operand {
	kept := slices.DeleteFunc(x.At.Used(len(domain)), func(axis int) bool { return axis == summed })
	periods, pairs := len(kept), len(kept)+1 // further axes
	shape := append(domain.Pick(kept), Dims(domain[summed].Size/PairPeriod, PairDistance)...)
	element := func(offset int) *Node {
		at := Embed(len(domain), kept).After(Select(len(shape), AllAxes(len(kept))...), len(shape))
		at[summed].Offset = offset
		at[summed].Steps[periods] = PairPeriod
		at[summed].Steps[pairs] = 1
		return g.View(x.Node, shape, x.At.After(at, len(shape)))
	}
	products := g.Apply(Mul, element(0), element(PairDistance))
	sums := g.ReduceAxes(Sum, products, periods, pairs)
	if axes := sums.Shape.NonUnitAxes(); len(axes) > 1 {
		sums = g.Arrange(sums, axes[len(axes)-1]) // scores need those of a head's keys side by side
	}
	return Operand{sums, Select(len(domain), kept...)}
}
