package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// cascade takes a long sum in two levels: runs of terms, and the total of the runs. Terms that are alike, as those of
// a pool's gradient are, all round the same way, so the error of a plain sum grows with its length.
type cascade struct {
	axis   int
	length int // of a run along the axis, in whole tiles; 0 if there are no runs
}

// How many terms one accumulator takes.
const (
	longestSum  = 128 // without a cascade
	shortestRun = 32  // that hides the cost of its carry
)

// chooseCascade cuts the innermost axis along which an accumulator gets more than a run.
// Products have no registers to spare, and the plan cuts their sums. Integers do not round.
func (t *tiler) chooseCascade(tile tiling) cascade {
	spans := make([]int, len(t.Axes))
	for i, axis := range t.Axes {
		spans[i] = axis.Span()
	}
	registers := t.results(tile.size) * t.reductions * (tile.ways + 1)
	terms := t.steps(spans) / tile.ways
	canCascade := !t.isProduct && !t.IsScalar() && !slices.ContainsFunc(t.Exprs, isIntegerReduction)
	if !canCascade || terms <= longestSum || registers > t.Registers/2 {
		return cascade{}
	}
	run := max(int(math.Sqrt(float64(terms))), shortestRun) * tile.ways // so that the two levels are equally long
	axis, inside := len(t.Axes)-1, 1
	for ; inside*t.vectors(spans, axis) <= run; axis-- {
		inside *= t.vectors(spans, axis)
	}
	tiles := max(run/(inside*t.vectors(tile.size, axis)), 1)
	return cascade{axis, tiles * tile.size[axis]}
}

func isIntegerReduction(e plan.Expr) bool { return e.Op.IsReduction() && e.Type.IsInteger() }

// hasRuns reports whether a cascade cuts an axis.
func (t tiling) hasRuns(axis int) bool { return t.cascade.length > 0 && t.cascade.axis == axis }

// runs takes whole runs off the counter of the cascade's axis.
func (g *generator) runs(body func()) {
	axis, length := g.tile.cascade.axis, g.tile.cascade.length
	counter := len(g.k.Axes) // no axis has it
	g.loop(axis, axis, length, func() {
		g.Emit(vector.Instr{Op: vector.Count, Counter: counter, Amount: length})
		g.loop(counter, axis, g.tile.size[axis], body)
		g.move(axis, -length)
		g.carry()
	})
}

// carry empties the ways of each sum into its last, which takes no terms itself.
func (g *generator) carry() {
	for _, result := range g.sums {
		for expr, ways := range result {
			if g.k.Exprs[expr].Op != ir.Sum {
				continue
			}
			g.Update(ways[g.tile.ways], vector.Add, inPairs(ways[:g.tile.ways], g.combiner(g.k.Exprs[expr])))
			for _, way := range ways[:g.tile.ways] {
				g.Reset(way, g.Float(0))
			}
		}
	}
	g.Forget()
}

// inPairs combines values as a balanced tree.
func inPairs(values []vector.Value, combine func(x, y vector.Value) vector.Value) vector.Value {
	for values = slices.Clip(values); len(values) > 1; {
		values = append(values[2:], combine(values[0], values[1]))
	}
	return values[0]
}
