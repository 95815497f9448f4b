package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// wordProduct is a sum of products of words.
type wordProduct struct {
	vector.DotForm
	unsigned, signed plan.Factor
	offsets          []*offset // one for each vector of the piece's results, if the form IsOffset
	blocks           *blocks   // nil unless the words have scales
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
		unsigned, signed, ok := k.Words(k.Exprs[e.Args[0]])
		if !ok {
			continue
		}
		w := &wordProduct{unsigned: k.Factor(unsigned), signed: k.Factor(signed), blocks: findBlocks(k, k.Exprs[e.Args[0]])}
		w.DotForm = isa.Dot.Form(k.Exprs[unsigned].Type, k.Exprs[signed].Type, w.blocks.terms(k))
		products[i] = w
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

func (w *wordProduct) hasBlocks() bool { return w != nil && w.blocks != nil }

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
	if w == nil || !w.IsOffset {
		return
	}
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

// trueSum returns the sum of products that a result's accumulator stands for.
func (g *generator) trueSum(w *wordProduct, sum vector.Value, result int) vector.Value {
	if w.Finish != nil {
		sum = w.Finish(g.Builder, sum)
	}
	if w.IsOffset {
		sum = g.Do(vector.IntSub, sum, w.offsets[result].sum)
	}
	return sum
}

// nibbles is ir.Nibbles. Blocks are unrolled, so it is mostly known which half is wanted.
func (p point) nibbles(e plan.Expr) vector.Value {
	word, half := p.value(e.Args[0]), p.k.Exprs[e.Args[1]]
	high := p.Shift(vector.ShiftRight, word, ir.NibbleBits)
	switch known, isKnown := p.knownIndex(half); {
	case !isKnown: // a select would need more registers than a tile has left
		wantsHigh := p.Do(vector.IntSub, p.Int(0), p.value(e.Args[1]))
		word = p.Do(vector.Xor, word, p.Do(vector.And, p.Do(vector.Xor, word, high), wantsHigh))
	case known > 0:
		word = high
	}
	return p.Do(vector.And, word, p.Int(ir.LowNibbles))
}

// knownIndex returns the value of an Index that follows only axes which the piece covers whole.
func (p point) knownIndex(e plan.Expr) (index int, ok bool) {
	if e.Op != ir.Index {
		return 0, false
	}
	strides := p.k.Operands[e.Operand].Strides
	for i, axis := range p.k.Axes {
		if strides[i] != 0 && (i == p.k.Vector || axis.IsOuter() || p.piece[i] < axis.Size) {
			return 0, false
		}
	}
	return ir.Affine{Offset: int(e.Value), Steps: strides}.At(p.at), true
}
