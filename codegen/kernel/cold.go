package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file has the sums of a tile fetch the rows that its end will read and write, a row at a time.
// A core drops most of a burst of prefetches.

// coldOperands returns what a product reads or writes after its sums, of tensors that are too large for the cache.
func (g *generator) coldOperands() (cold []int) {
	if !g.k.Training || !g.isProduct || g.Lanes == 1 || g.k.Vector < 1 {
		return nil
	}
	for i, operand := range g.k.Operands {
		isResult := g.k.StoresTo(i) && !operand.InCache
		if (isResult || slices.Contains(g.late, i)) && !g.rowsFollow(operand) && g.isLarge(operand) {
			cold = append(cold, i)
		}
	}
	return cold
}

// rowsFollow reports whether a tile's rows of an operand are one run of memory, which a lookahead can pass over.
// For a large operand it is enough that they are so with the other tiles of a panel.
func (g *generator) rowsFollow(operand plan.Operand) bool {
	pitch := operand.Strides[g.k.Vector-1]
	return pitch <= g.tile.size[g.k.Vector] || g.isLarge(operand) && pitch <= g.machine.PanelWidth()
}

func (g *generator) isLarge(operand plan.Operand) bool {
	extent := 0
	for i, axis := range g.k.Axes {
		extent += (axis.Size - 1) * operand.Step(i)
	}
	return operand.Bytes(extent) > g.machine.CacheShare
}

// coldRuns returns into how many equal runs the piece's sums are cut, one for each row at least, or 0.
func (g *generator) coldRuns() int {
	if g.cold == nil {
		return 0
	}
	row, last := g.k.Vector-1, len(g.k.Axes)-1
	depth := g.k.Axes[last]
	isFixed := depth.Symbol == ir.Static && depth.Size%depth.Span() == 0
	if last != g.k.Vector+1 || !isFixed || slices.Max(append(g.piece[:row:row], 1)) > 1 {
		return 0
	}
	for runs := g.piece[row]; runs <= 2*g.piece[row]; runs++ {
		if depth.Span()%(runs*g.tile.size[last]) == 0 {
			return runs
		}
	}
	return 0
}

// walkSums writes the loops of the reduced axes.
func (g *generator) walkSums(spots []spot, body func()) {
	runs := g.coldRuns()
	if runs == 0 {
		g.prefetchEpilogue(spots)
		g.walk(g.axes(true), body)
		return
	}
	axes, last := g.k.Axes, len(g.k.Axes)-1
	span, counter := axes[last].Span(), len(axes) // no axis has it
	g.k.Axes = append(axes[:last:last], plan.Axis{Dim: ir.Dim{Size: span / runs}, Kind: plan.Reduced})
	g.Emit(vector.Instr{Op: vector.Count, Counter: counter, Amount: span})
	g.loop(counter, last, span/runs, func() {
		for _, operand := range g.cold {
			g.fetchLines(g.address(operand, g.origin()), g.k.Operands[operand].Bytes(g.piece[g.k.Vector]))
		}
		g.moveCold(1)
		g.walkAxis(last, body)
	})
	g.moveCold(-runs)
	g.move(last, -span)
	g.k.Axes = axes
}

func (g *generator) moveCold(rows int) {
	for _, i := range g.cold {
		operand := g.k.Operands[i]
		g.behind[i] += operand.Bytes(rows * operand.Strides[g.k.Vector-1])
	}
}
