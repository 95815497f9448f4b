package lower

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// chooseBlocks decides how much of each axis one call covers.
func chooseBlocks(m *plan.Machine, k *plan.Kernel) {
	for _, operand := range k.Operands {
		if panel := operand.Panel; panel.Width > 0 {
			k.Axes[panel.Axis].Block = panel.Width
		}
	}
	if k.IsProduct() && k.Vector >= 0 {
		const mostUncut = 4 // panels' worth of columns
		if columns := &k.Axes[k.Vector]; !columns.IsReduced() && columns.Block == 0 && columns.Size > mostUncut*m.PanelWidth() {
			columns.Block = m.PanelWidth()
		}
	}
	if k.Accumulates {
		blockReduction(m, k)
	}
	blockResults(m, k)
}

// blockReduction cuts a long sum into runs that stay in the cache while every tile passes over them.
func blockReduction(m *plan.Machine, k *plan.Kernel) {
	limit := m.MaxDepth()
	if !k.IsProduct() {
		limit *= 4 // it has no second factor to keep in the cache
	}
	for i := range k.Axes {
		axis := &k.Axes[i]
		others := points(k, plan.Reduced, plan.Axis.Span) / axis.Span()
		switch {
		case !axis.IsReduced(), axis.Within > 0 && axis.Block > 0: // a loop has cut it
		case axis.Symbol == ir.BatchSize:
			// A power of two divides the blocks of a loop over the batch, so that tiling changes no sum.
			examples := ints.FloorPowerOfTwo(m.MaxBatchDepth() / (points(k, plan.Reduced, likelySpan) / axis.Span()))
			if axis.Within > 0 {
				examples = min(examples, axis.Size)
			}
			limitAxis(k, i, examples, 1)
		case k.IsPaired:
			limitAxis(k, i, limit, ir.PairPeriod)
		default:
			limitAxis(k, i, limit/others, 1)
		}
	}
}

// likelySpan takes run-time lengths to be short, as most are.
func likelySpan(axis plan.Axis) int {
	const likelyLength = 32
	if axis.Varies() {
		return min(axis.Span(), likelyLength)
	}
	return axis.Span()
}

// blockResults cuts the outermost axes until a call is short.
func blockResults(m *plan.Machine, k *plan.Kernel) {
	const manyRows = 128
	rows, order := rowAxis(k), ir.AxesExcept(len(k.Axes))
	if rows >= 0 && rows < k.Vector-1 && k.IsProduct() {
		order = slices.Insert(ir.AxesExcept(len(k.Axes), rows), k.Vector-1, rows)
	}
	for _, i := range order {
		axis := &k.Axes[i]
		if axis.IsReduced() || axis.Block > 0 || i == k.Pairing(k.Vector) {
			continue
		}
		others := k.Cost
		for j, other := range k.Axes {
			if j != i {
				others = others.Times(other.Span())
			}
		}
		switch {
		case i == rows && k.IsProduct() && axis.Size > manyRows && axis.Symbol == ir.Static:
			limitAxis(k, i, int(m.UsualCall/others), m.RowGrain())
		case i == rows && k.IsProduct():
			limitAxis(k, i, int(m.LongestCall/others), m.RowGrain())
		case i == k.Vector:
			limitAxis(k, i, int(m.LongestCall/others), m.PanelWidth())
		default:
			limitAxis(k, i, int(m.UsualCall/others), k.Grain(i))
		}
	}
}

// rowAxis returns the axis that a product's tiles are stacked along, or -1: the innermost along which it reuses whole vectors.
func rowAxis(k *plan.Kernel) int {
	rows, reusing, factors := -1, -1, k.InnerReads()
	for i, axis := range k.Axes {
		if axis.IsReduced() || i == k.Vector {
			continue
		}
		rows = i
		for _, operand := range factors {
			strides := k.Operands[operand].Strides
			loadsVectors := k.Vector >= 0 && strides[k.Vector] != 0
			if loadsVectors && strides[i] == 0 && axis.Symbol != ir.BatchSize {
				reusing = i
			}
		}
	}
	if reusing >= 0 {
		return reusing
	}
	return rows
}

// limitAxis cuts an axis into near-equal blocks of about limit at most, each a multiple of grain.
func limitAxis(k *plan.Kernel, i, limit, grain int) {
	axis := &k.Axes[i]
	limit = max(limit/grain, 1) * grain
	outer := slices.DeleteFunc(slices.Clone(k.Axes), func(a plan.Axis) bool { return !a.IsOuter() })
	switch {
	case axis.Symbol != ir.Static:
		axis.Block = limit
	case axis.Size > limit && len(outer) < plan.MaxOuterAxes:
		axis.Block = ints.RoundUp(ints.CeilDiv(axis.Size, ints.CeilDiv(axis.Size, limit)), grain)
	}
}

// pointCost estimates the time of one point of a kernel.
func pointCost(m *plan.Machine, k *plan.Kernel) plan.Cycles {
	if k.IsProduct() {
		if k.IsSingleRow() {
			return m.PerLane(2 * m.Load) // it waits for each weight
		}
		return m.PerLane(m.Arithmetic + rescaling(m, k)/plan.Cycles(points(k, plan.Reduced, axisSize)))
	}
	inner, reduces, vector := k.Inner(), k.Reduces(), m.Cache
	for i, e := range k.Exprs {
		switch {
		case reduces && !inner[i]:
		case e.Op == ir.Read:
			vector += m.Cache
		default:
			vector += m.Cost(e.Op)
		}
	}
	return m.PerLane(vector)
}

// rescaling returns what it costs to finish a vector of sums of words. Those are so short that this may be most of the work.
func rescaling(m *plan.Machine, k *plan.Kernel) (cost plan.Cycles) {
	if !k.MultipliesWords() {
		return 0
	}
	for i, isInner := range k.Inner() {
		if !isInner {
			cost += m.Cost(k.Exprs[i].Op)
		}
	}
	return cost
}
