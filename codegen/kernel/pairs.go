package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file takes the terms of a product in pairs, as ir.Graph.Paired defines them.

// pairedVectors is the width of a tile, which holds three terms of each in registers.
const pairedVectors = 2

// pairedSize returns a tile for terms in pairs.
func (t *tiler) pairedSize(size []int) []int {
	rows := -1
	for i, axis := range t.Axes[:t.resultAxes] {
		if i == t.Vector {
			size[i] = min(pairedVectors, ints.CeilDiv(axis.Span(), t.Lanes)) * t.Lanes
		} else if axis.Span() > 1 {
			rows = i
		}
	}
	if rows < 0 {
		return size
	}
	const columns, passing = 3 * pairedVectors, 6 // registers; a row needs the second for its own terms and sums
	size[rows] = (t.Registers - columns - passing) / pairedVectors
	if axis := t.Axes[rows]; axis.Symbol == ir.Static {
		size[rows] = ints.CeilDiv(axis.Span(), ints.CeilDiv(axis.Span(), size[rows]))
	}
	return size
}

// periods takes whole periods off the counter of the summed axis, which is the last.
func (g *generator) periods() {
	axis := len(g.k.Axes) - 1
	counter := len(g.k.Axes) // no axis has it
	g.loop(axis, axis, ir.PairPeriod, func() {
		g.Emit(vector.Instr{Op: vector.Count, Counter: counter, Amount: ir.PairDistance})
		g.loop(counter, axis, g.tile.size[axis], g.addPairs)
		g.move(axis, -ir.PairDistance)
	})
}

// addPairs adds three terms to each result: a pair, and one of the last third of the period.
func (g *generator) addPairs() {
	sum := slices.IndexFunc(g.k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Sum })
	factors := g.k.Exprs[g.k.Exprs[sum].Args[0]].Args
	third := func(t term, nth int) (a, b vector.Value) {
		s := spot{slices.Clone(t.at), t.lanes}
		s.at[len(s.at)-1] += nth * ir.PairDistance
		return g.point(s).value(factors[0]), g.point(s).value(factors[1])
	}
	add := func(t term, x, y vector.Value) {
		g.Update(g.sums[t.result][sum][0], vector.Add, g.Do(vector.Mul, x, y))
	}
	terms := g.terms(g.spots(g.origin(), g.axes(false)))
	// Row by row, adders and multipliers get their work evenly, which is a sixteenth faster than in turns.
	for row := range slices.Chunk(terms, pairedVectors) {
		for _, t := range row {
			a0, b0 := third(t, 0)
			a1, b1 := third(t, 1)
			add(t, g.Do(vector.Add, a0, b1), g.Do(vector.Add, a1, b0))
		}
		for _, t := range row {
			a, b := third(t, 2)
			add(t, a, b)
		}
	}
	g.prefetch(3 * len(terms))
}
