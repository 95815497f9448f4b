package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// shapeLoops orders and merges a kernel's axes, chooses the one that lies across lanes, and cuts them into blocks.
func shapeLoops(m *plan.Machine, k *plan.Kernel) {
	orderAxes(k)
	mergeAxes(k)
	if m.IsGPU {
		return
	}
	k.Vector = vectorAxis(m, k)
	k.Cost = pointCost(m, k)
	chooseBlocks(m, k)
}

// orderAxes drops unit axes and puts the rest in the order of memory: that of the first store,
// and inside it that of what the reduction reads.
func orderAxes(k *plan.Kernel) {
	order := slices.DeleteFunc(ir.AllAxes(len(k.Axes)), func(i int) bool { return k.Axes[i].IsUnit() })
	stored, summed := k.Operands[k.Stores[0].Operand], leadingOperand(k)
	distance := func(i int) int {
		switch {
		case k.Axes[i].Symbol == ir.BatchSize:
			return math.MaxInt
		case k.Axes[i].IsReduced():
			return ints.Abs(summed.Strides[i])
		}
		return ints.Abs(stored.Strides[i])
	}
	depth := func(i int) int {
		if k.Axes[i].IsReduced() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(depth(i), depth(j)), cmp.Compare(distance(j), distance(i)))
	})
	keepAxes(k, order)
}

// leadingOperand returns the operand that a reduction reads most of.
func leadingOperand(k *plan.Kernel) plan.Operand {
	best, most := k.Operands[0], 0
	for _, operand := range k.InnerReads() {
		if size := reach(k, k.Operands[operand]); size > most {
			best, most = k.Operands[operand], size
		}
	}
	return best
}

// reach counts the points of the axes that an operand moves along.
func reach(k *plan.Kernel, operand plan.Operand) int {
	count := 1
	for axis, stride := range operand.Strides {
		if stride != 0 {
			count *= k.Axes[axis].Size
		}
	}
	return count
}

// keepAxes leaves the kernel with the given axes, in the given order.
func keepAxes(k *plan.Kernel, order []int) {
	k.Axes = ints.Pick(k.Axes, order)
	for i := range k.Operands {
		operand := &k.Operands[i]
		operand.Strides = ints.Pick(operand.Strides, order)
		if operand.Panel.Width > 0 {
			operand.Panel.Axis = slices.Index(order, operand.Panel.Axis)
		}
	}
}

// mergeAxes joins neighbouring axes that every operand walks as one.
// A product keeps its windows, whose neighbours can share loads.
func mergeAxes(k *plan.Kernel) {
	for inner := len(k.Axes) - 1; inner > 0; inner-- {
		if outer := inner - 1; canMerge(k, outer, inner) {
			k.Axes[inner].Size *= k.Axes[outer].Size
			keepAxes(k, ir.AxesExcept(len(k.Axes), outer))
		}
	}
}

func canMerge(k *plan.Kernel, outer, inner int) bool {
	a, b := k.Axes[outer], k.Axes[inner]
	isWhole := func(axis plan.Axis) bool { return axis.Within == 0 && axis.Symbol == ir.Static }
	if a.Kind != b.Kind || a.Window != b.Window || !isWhole(a) || !isWhole(b) {
		return false
	}
	isWindow := func(w plan.Window) bool { return w.Taps(k) == outer }
	if k.IsProduct() && slices.ContainsFunc(k.Windows(), isWindow) {
		return false
	}
	return !slices.ContainsFunc(k.Operands, func(o plan.Operand) bool {
		isCutIntoPanels := o.Panel.Width > 0 && (o.Panel.Axis == inner || o.Panel.Axis == outer)
		return isCutIntoPanels || o.Strides[outer] != o.Strides[inner]*b.Size
	})
}

// vectorAxis returns the axis along which vectors make the kernel fastest, or -1 if none can.
func vectorAxis(m *plan.Machine, k *plan.Kernel) int {
	inner, reduces := k.Inner(), k.Reduces()
	best, least := -1, plan.Cycles(math.Inf(1))
	for i, axis := range k.Axes {
		scatters := func(s plan.Store) bool {
			return k.Operands[s.Operand].Strides[i] != 1 || s.Scale != 0 && k.Operands[s.Via].Strides[i] != 0
		}
		if !axis.IsReduced() && k.Pairing(i) < 0 && slices.ContainsFunc(k.Stores, scatters) {
			continue
		}
		vector := m.Arithmetic
		for j, e := range k.Exprs {
			if e.Op != ir.Read || reduces && !inner[j] {
				continue
			}
			switch stride := k.Operands[e.Operand].Strides[i]; {
			case stride > 2, stride < 0, e.Scale != 0 && (stride == 2 || k.Operands[e.Via].Strides[i] != 0):
				vector += m.Gather
			case stride == 2:
				vector += m.Alternate
			}
		}
		cost := vector.Times(ints.CeilDiv(axis.Size, m.Lanes())) / plan.Cycles(axis.Size)
		if axis.IsReduced() {
			cost += m.SumOfLanes / plan.Cycles(points(k, plan.Reduced, axisSize))
		}
		if cost <= least {
			best, least = i, cost
		}
	}
	return best
}

func axisSize(axis plan.Axis) int { return axis.Size }

// points multiplies the lengths of a kernel's axes of one kind.
func points(k *plan.Kernel, kind plan.AxisKind, length func(plan.Axis) int) int {
	count := 1
	for _, axis := range k.Axes {
		if axis.Kind == kind {
			count *= length(axis)
		}
	}
	return count
}

// terms counts the points of a kernel's parallel and reduced axes together.
func terms(k *plan.Kernel) int {
	return points(k, plan.Parallel, axisSize) * points(k, plan.Reduced, axisSize)
}
