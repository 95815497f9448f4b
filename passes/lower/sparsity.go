package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

const (
	leastSparseTerms    = 64  // at which skipping zeros pays for the trip that the sums make through memory
	leastSparseFeatures = 256 // of an input; fewer are mostly measurements, as the steps of a sequence are
	leastTurnedRows     = 128 // of weights whose gradient is worth the code that turns it
	farthestZeros       = 6   // operations, enough for a ReLU, a pool, a reshape and dropout
)

// noteSparsity lets a product of several rows skip the zeros of each factor that is likely to have many.
func (b *kernelBuilder) noteSparsity(k *plan.Kernel) {
	p, ok := k.AsRowProduct()
	if !ok || !b.suitsSkipping(k, p) {
		return
	}
	n := b.group.Reductions[0]
	input, panel := n.Args[0], n.Args[1]
	if b.value(input, n.Maps[0]) != p.Input {
		input, panel = panel, input
	}
	rows, columns := &k.Axes[p.Rows[0]], &k.Axes[p.Columns]
	if mayBeSparse(input, farthestZeros) {
		k.Sparsity |= plan.SparseInput
	}
	if canTurn(k, p) && mayBeSparse(panel, farthestZeros) {
		k.Sparsity |= plan.SparsePanel
		rows.Block = b.turnedBlock(rows.Size)
	}
	if k.Sparsity == plan.Dense {
		return
	}
	if b.isWeights(panel) {
		k.Sparsity |= plan.FinitePanel
	}
	if width := b.machine.PanelWidth(); columns.Span() > width {
		columns.Block = width
	}
	if rows.Symbol != ir.Static && (rows.Block == 0 || rows.Block > plan.MostSparseRows) {
		rows.Block = plan.MostSparseRows
	}
}

// suitsSkipping reports whether a product is large enough, keeps its terms in order, and can be cut into panels.
func (b *kernelBuilder) suitsSkipping(k *plan.Kernel, p plan.RowProduct) bool {
	columns, width := k.Axes[p.Columns], b.machine.PanelWidth()
	hasPanels := columns.Span() == width || columns.Span() > width && columns.Within == 0
	return !b.machine.IsGPU && !k.IsPaired && b.group.Reductions[0].Op == ir.Contract &&
		hasPanels && k.Axes[p.Depth].Span() >= leastSparseTerms && len(k.Axes) <= plan.MaxOuterAxes
}

// canTurn reports whether a product's rows can be cut to lie along the lanes.
func canTurn(k *plan.Kernel, p plan.RowProduct) bool {
	rows := k.Axes[p.Rows[0]]
	isUncut := rows.Within == 0 && !k.IsAlongPanels(p.Rows[0])
	return p.IsTransposed && isUncut && rows.Size >= leastTurnedRows && k.Axes[p.Columns].Symbol == ir.Static
}

// turnedBlock returns the whole vectors of rows that leave the fewest over, since those are not skipped.
func (b *kernelBuilder) turnedBlock(rows int) int {
	best := plan.MostSparseRows
	for block := best; block >= b.machine.PanelWidth(); block -= b.machine.Lanes() {
		if rows%block < rows%best {
			best = block
		}
	}
	return best
}

// isWeights reports whether a value is parameters, as they are or with other layers folded in.
func (b *kernelBuilder) isWeights(n *ir.Node) bool {
	source := n
	for source.Op == ir.View || source.Op.OnlyMoves() {
		source = source.Args[0]
	}
	if source.Op == ir.Read {
		return source.Var.Role == ir.Parameter
	}
	return !b.Training && b.Stage[n] == fuse.PrepareStage
}

// mayBeSparse reports whether much of a value may be zero, as of a ReLU's result, its gradient, and pixels or counts of words.
// It looks back through a few operations that keep zeros.
func mayBeSparse(n *ir.Node, operations int) bool {
	keepsZeros := func(arg *ir.Node) bool { return operations > 0 && mayBeSparse(arg, operations-1) }
	switch n.Op {
	case ir.Read:
		return n.Var.Role == ir.Input && !n.Shape.Varies() && n.Shape.Example().Len() >= leastSparseFeatures
	case ir.Max, ir.Where:
		return slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return arg.Is(0) })
	case ir.Mul:
		return slices.ContainsFunc(n.Args, keepsZeros)
	case ir.View, ir.Place, ir.Copy, ir.Min, ir.Div, ir.ReduceMax:
		return keepsZeros(n.Args[0])
	}
	return false
}
