package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// blocks is what makes a product of words one of ir.Scale. The terms that share their scales are a block:
// one turn of the loop sums that in integers, and adds the result to the floats.
type blocks struct {
	inputScale, shift, weightScale int   // expressions
	axes                           []int // within a block, which are the innermost
}

// findBlocks returns nil for a multiplication of plain words.
func findBlocks(k *plan.Kernel, product plan.Expr) *blocks {
	input, weights := k.Exprs[product.Args[0]], k.Exprs[product.Args[1]]
	if input.Op != ir.Scale {
		return nil
	}
	b := &blocks{inputScale: input.Args[1], shift: input.Args[2], weightScale: weights.Args[1]}
	for i, axis := range slices.Backward(k.Axes) {
		moves := func(expr int) bool { return k.Factor(expr).Moves(i) }
		if !axis.IsReduced() || axis.IsOuter() || slices.ContainsFunc([]int{b.inputScale, b.shift, b.weightScale}, moves) {
			break
		}
		b.axes = append(b.axes, i)
	}
	return b
}

// terms returns how many words go into one integer. With no blocks there is no limit.
func (b *blocks) terms(k *plan.Kernel) int {
	if b == nil {
		return math.MaxInt
	}
	terms := 1
	for _, axis := range b.axes {
		terms *= k.Axes[axis].Size
	}
	return terms
}

// addBlock adds the piece, which is one block, to the sums of an expression.
func (g *generator) addBlock(expr int, results []spot) {
	w, floats := g.words[expr], g.sums
	g.sums = make([]accumulators, len(results))
	for i := range results {
		g.sums[i] = make(accumulators, expr+1)
		g.sums[i][expr] = []vector.Value{g.start(g.Int(0))}
	}
	g.startOffsets(w, results)
	g.addTerms(results)
	g.Forget()
	steps := g.spots(g.origin(), g.axes(true))
	for i, s := range results {
		s.lanes = max(s.lanes, steps[0].lanes)
		p := g.point(s)
		dot := g.Do(vector.ToFloat, g.trueSum(w, g.sums[i][expr][0], i))
		term := g.Do(vector.MulAdd, dot, p.value(w.blocks.inputScale), p.shifts(w.blocks, steps))
		g.Update(floats[i][expr][0], vector.Add, g.Do(vector.Mul, term, p.value(w.blocks.weightScale)))
	}
	g.sums = floats
}

// shifts returns what the steps of a block add to each lane, besides their products.
func (p point) shifts(b *blocks, steps []spot) vector.Value {
	shift := p.value(b.shift)
	if !p.reducesLanes() {
		return p.Do(vector.Mul, shift, p.Float(float64(len(steps))))
	}
	total := p.Float(0)
	for _, step := range steps {
		total = p.Do(vector.Add, total, p.ZeroBeyond(shift, step.lanes))
	}
	return total
}
