package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// results writes the code for one piece of the result: its reductions, then the rest and the stores.
func (g *generator) results() {
	spots := g.spots(g.origin(), g.axes(false))
	if g.tile.paired >= 0 {
		g.finishPair(spots[0], spots[1])
		return
	}
	if g.hasManyStores() {
		g.finishInTurns(spots)
		return
	}
	g.finishAll(spots, g.reduce(spots))
}

func (g *generator) finishAll(spots []spot, sums []accumulators) {
	for first := 0; first < len(spots); first += max(g.tile.overlap, 1) {
		if g.tile.overlap == 0 {
			g.finish(spots[first], sums[first])
			continue
		}
		g.Overlap(func() {
			for i := first; i < min(first+g.tile.overlap, len(spots)); i++ {
				g.finish(spots[i], sums[i])
			}
		})
	}
	g.Forget()
}

func (g *generator) finish(s spot, sums accumulators) {
	p := g.point(s)
	for expr, ways := range sums {
		if ways != nil {
			p.values[expr] = g.total(g.k.Exprs[expr], ways)
		}
	}
	// Nothing is stored until all is read, unless the two are apart; then each value can leave its register at once.
	if g.isInPlace {
		for _, store := range g.k.Stores {
			p.value(store.Expr)
		}
	}
	p.storeAll(g.k.Stores)
}

// finishPair is finish for two spots whose results go to alternate elements.
func (g *generator) finishPair(even, odd spot) {
	first, second := g.point(even), g.point(odd)
	halves := make([][2]vector.Value, len(g.k.Stores))
	for i, store := range g.k.Stores {
		halves[i][0], halves[i][1] = g.Interleave(first.value(store.Expr), second.value(store.Expr))
	}
	for i, store := range g.k.Stores {
		for half := 0; half*g.Lanes < 2*even.lanes; half++ {
			s := spot{slices.Clone(even.at), min(2*even.lanes-half*g.Lanes, g.Lanes)}
			s.at[g.k.Vector] += half * g.Lanes / 2
			g.store(store, s, halves[i][half])
		}
	}
	g.Forget()
}

// accumulators holds, for each expression that is a reduction, one value for each way.
type accumulators [][]vector.Value

func (g *generator) reduce(spots []spot) []accumulators {
	if !g.k.Reduces() {
		return make([]accumulators, len(spots))
	}
	g.sums = g.startSums(spots)
	if expr := slices.IndexFunc(g.words, (*wordProduct).hasBlocks); expr >= 0 {
		g.walk(g.axes(true), func() { g.addBlock(expr, spots) })
		return g.sums
	}
	for _, w := range g.words {
		g.startOffsets(w, spots)
	}
	g.walkSums(spots, func() { g.addTerms(spots) })
	for expr, w := range g.words {
		for i := 0; w != nil && i < len(spots); i++ {
			g.sums[i][expr][0] = g.trueSum(w, g.sums[i][expr][0], i)
		}
	}
	return g.sums
}

func (g *generator) startSums(spots []spot) []accumulators {
	sums := make([]accumulators, len(spots))
	for i := range spots {
		sums[i] = make(accumulators, len(g.k.Exprs))
		for expr, e := range g.k.Exprs {
			for range g.ways(e.Op) {
				sums[i][expr] = append(sums[i][expr], g.start(g.neutral(e)))
			}
		}
	}
	return sums
}

// addTerms adds the piece to the sums.
func (g *generator) addTerms(spots []spot) {
	parts := 1
	for _, w := range g.words {
		parts = max(parts, w.parts())
	}
	terms := g.terms(spots)
	for part := range parts {
		if part > 0 {
			g.Forget() // a load that waited for its next part would take a register
		}
		for i, t := range terms {
			if t.result == 0 && g.tile.streamed < 0 && g.isProduct {
				g.Forget() // the tile has no registers for loads that steps share by chance
			}
			g.accumulate(t, part)
			if g.k.IsSingleRow() {
				g.fetchAlong((part*len(terms) + i + 1) / parts)
			}
		}
	}
	g.prefetch(len(terms))
}

// start returns a new accumulator.
func (g *generator) start(first vector.Value) vector.Value {
	return g.Fresh(vector.Instr{Op: vector.Move, Args: []vector.Value{first}})
}

// ways returns how many accumulators each result of an operation has.
func (g *generator) ways(op ir.Op) int {
	switch {
	case !op.IsReduction():
		return 0
	case op == ir.Sum && g.tile.cascade.length > 0:
		return g.tile.ways + 1
	}
	return g.tile.ways
}

func (g *generator) reducesLanes() bool {
	return g.k.Vector >= 0 && g.k.Axes[g.k.Vector].IsReduced()
}

// term is one vector that goes into one accumulator.
type term struct {
	spot
	result, way int
}

// terms returns the piece's terms step by step or, in a tile with windows, load by load.
func (g *generator) terms(results []spot) (terms []term) {
	for j, step := range g.spots(g.origin(), g.axes(true)) {
		for i, result := range results {
			s := spot{slices.Clone(result.at), max(result.lanes, step.lanes)}
			for axis, offset := range step.at {
				s.at[axis] += offset
			}
			terms = append(terms, term{s, i, j % g.tile.ways})
		}
		if passing := g.tile.passing; passing != nil {
			slices.SortStableFunc(terms[j*len(results):], func(a, b term) int { return compareAlong(*passing, a.spot, b.spot) })
		}
	}
	if streamed := g.tile.streamed; streamed >= 0 {
		slices.SortStableFunc(terms, func(a, b term) int { return g.address(streamed, a.spot).Offset - g.address(streamed, b.spot).Offset })
	}
	return terms
}

func (g *generator) accumulate(t term, part int) {
	p, s, way := g.point(t.spot), t.spot, t.way
	for expr, ways := range g.sums[t.result] {
		if ways == nil || part >= g.words[expr].parts() {
			continue
		}
		if w := g.words[expr]; w != nil {
			p.addWords(w, ways[way], t.result, part)
			continue
		}
		e := g.k.Exprs[expr]
		term := p.value(e.Args[0])
		if factors := g.k.Exprs[e.Args[0]].Args; g.reducesLanes() && g.isProduct && e.Type == ir.Float {
			// A tile has fewer factors than products.
			term = g.Do(vector.Mul, g.ZeroBeyond(p.value(factors[0]), s.lanes), g.ZeroBeyond(p.value(factors[1]), s.lanes))
		} else if g.reducesLanes() {
			term = g.KeepLanes(term, s.lanes, g.neutral(e))
		}
		switch {
		case e.Type.IsInteger():
			g.Reset(ways[way], g.combiner(e)(ways[way], term))
			g.Forget() // what was computed from the accumulator
		case e.Op == ir.Sum:
			g.Update(ways[way], vector.Add, term)
		default:
			g.Update(ways[way], vector.Max, term)
		}
	}
}

func (g *generator) neutral(reduction plan.Expr) vector.Value {
	switch t := reduction.Type; {
	case reduction.Op == ir.Sum && t.IsInteger():
		return g.Integer(t, 0)
	case reduction.Op == ir.Sum:
		return g.Float(0)
	case t.IsInteger():
		return g.Integer(t, t.Least())
	}
	return g.Float(math.Inf(-1))
}

// total combines the ways of a reduction, and its lanes if they are ways too.
func (g *generator) total(reduction plan.Expr, ways []vector.Value) vector.Value {
	total := inPairs(ways, g.combiner(reduction))
	if g.reducesLanes() {
		return g.Across(total, g.combiner(reduction))
	}
	return total
}

func (g *generator) combiner(reduction plan.Expr) func(x, y vector.Value) vector.Value {
	return func(x, y vector.Value) vector.Value {
		switch t := reduction.Type; {
		case reduction.Op == ir.Sum:
			return g.add(t, x, y)
		case t.IsInteger():
			return g.onIntegers(ir.Max, t, x, y)
		}
		return g.Extreme(vector.Max, x, y)
	}
}

func (g *generator) add(t ir.Type, x, y vector.Value) vector.Value {
	if t.IsInteger() {
		return g.onIntegers(ir.Add, t, x, y)
	}
	return g.Do(vector.Add, x, y)
}

func (g *generator) store(store plan.Store, s spot, value vector.Value) {
	t := g.k.Exprs[store.Expr].Type
	in := loadOf(t, g.indirect(store.Access, s), s.lanes)
	if g.k.Accumulates {
		value = g.add(t, value, g.Fresh(in))
	}
	if g.overwrites(store) && g.k.Training && !g.CanFlush && in.Type == ir.Float {
		value = g.Flush(value)
	}
	if t.IsNarrow() {
		value = g.LowBits(value)
	}
	in.Op, in.Args = vector.Store, []vector.Value{value}
	g.Emit(in)
}

func (g *generator) overwrites(store plan.Store) bool {
	return slices.ContainsFunc(g.k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Read && e.Operand == store.Operand })
}
