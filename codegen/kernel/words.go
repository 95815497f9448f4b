package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/passes/plan"
)

// wordProduct is a sum of products of words.
type wordProduct struct {
	vector.DotForm
	unsigned, signed plan.Factor
	offsets          []*offset // one for each vector of the piece's results, if the form IsOffset
}

// offset is what some sums are too great by. They have the same signed factor, and the first of them adds it up.
type offset struct {
	sum   vector.Value
	first int
}

// wordProducts returns those of a kernel by their sums' expressions, with nil for every other.
func wordProducts(k *plan.Kernel, isa vector.ISA) []*wordProduct {
	products := make([]*wordProduct, len(k.Exprs))
	for i, e := range k.Exprs {
		if !e.Op.IsReduction() {
			continue
		}
		if unsigned, signed, ok := k.Words(k.Exprs[e.Args[0]]); ok {
			products[i] = &wordProduct{DotForm: isa.Dot.Form(k.Exprs[signed].Type), unsigned: k.Factor(unsigned), signed: k.Factor(signed)}
		}
	}
	return products
}

// parts returns how many passes over its terms a reduction takes.
func (w *wordProduct) parts() int {
	if w == nil {
		return 1
	}
	return w.Parts
}

// compareAlong orders two spots by where a factor is at them.
func compareAlong(f plan.Factor, a, b spot) int {
	for axis := range a.at {
		if f.Moves(axis) && a.at[axis] != b.at[axis] {
			return a.at[axis] - b.at[axis]
		}
	}
	return 0
}

func (g *generator) startOffsets(w *wordProduct, results []spot) {
	w.offsets = make([]*offset, len(results))
	for i, result := range results {
		first := slices.IndexFunc(results, func(s spot) bool { return compareAlong(w.signed, s, result) == 0 })
		if first == i {
			w.offsets[i] = &offset{g.start(g.Int(0)), i}
		}
		w.offsets[i] = w.offsets[first]
	}
}

// addWords adds one part of a term to a sum.
func (p point) addWords(w *wordProduct, sum vector.Value, result, part int) {
	unsigned := w.Prepare(p.Builder, p.value(w.unsigned.Exprs[0]), false, part)
	signed := p.value(w.signed.Exprs[0])
	if p.reducesLanes() {
		signed = p.ZeroBeyond(signed, p.lanes)
	}
	signed = w.Prepare(p.Builder, signed, true, part)
	w.Add(p.Builder, sum, unsigned, signed)
	if w.IsOffset && w.offsets[result].first == result {
		w.Add(p.Builder, w.offsets[result].sum, w.Prepare(p.Builder, p.Int(0), false, part), signed)
	}
}

// removeOffsets leaves the true sums.
func (g *generator) removeOffsets(expr int, sums []accumulators) {
	for i, offset := range g.words[expr].offsets {
		sums[i][expr][0] = g.Do(vector.IntSub, sums[i][expr][0], offset.sum)
	}
}
