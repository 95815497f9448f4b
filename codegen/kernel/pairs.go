package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file takes the terms of a product in pairs, as ir.Graph.Paired defines them.

// manyRegisters is enough to hold the columns of a pair and of a single term at once.
// Adders and multipliers then get their work evenly, which is a sixteenth faster than in turns.
const manyRegisters = 32

// pairedSize returns a tile that is two vectors wide, since it holds two or three terms of each.
func (t *tiler) pairedSize(size []int) []int {
	rows := -1
	for i, axis := range t.Axes[:t.resultAxes] {
		if i == t.Vector {
			size[i] = min(2, ints.CeilDiv(axis.Span(), t.Lanes)) * t.Lanes
		} else if axis.Span() > 1 {
			rows = i
		}
	}
	if rows < 0 {
		return size
	}
	// Each row has two accumulators, beside the columns and the four that a pair needs for a moment.
	size[rows] = 4
	if t.Registers >= manyRegisters {
		size[rows] = 10
	}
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
	atOnce := len(terms)
	if g.Registers >= manyRegisters {
		atOnce = 2 // a row
	}
	for some := range slices.Chunk(terms, atOnce) {
		for _, t := range some {
			a0, b0 := third(t, 0)
			a1, b1 := third(t, 1)
			add(t, g.Do(vector.Add, a0, b1), g.Do(vector.Add, a1, b0))
		}
		for _, t := range some {
			a, b := third(t, 2)
			add(t, a, b)
		}
	}
	g.prefetch(3 * len(terms))
}
