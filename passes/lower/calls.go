package lower

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// planCalls orders the calls of each kernel, and decides what they prefetch.
func (l *lowerer) planCalls(p *plan.Program) {
	weights := p.Sizes[plan.Prepared]
	if l.Training {
		weights = p.Sizes[plan.Weights]
	}
	for i, stage := range p.Stages {
		keepsRows := l.Batch.IsUnit() && i != fuse.PrepareStage && hasLongSteps(l.machine, stage)
		for _, step := range plan.Steps(stage.Body) {
			if step.Kernel == nil {
				continue
			}
			byRows := keepsRows && step.In == nil && isLong(l.machine, step) && cutRows(l.machine, step.Kernel)
			orderCalls(l.machine, step, weights)
			step.Kernel.OneThread = l.Batch.IsUnit() && !byRows && !gainsFromThreads(l.machine, step)
			if byRows {
				shareByRows(l.machine, step)
			}
			if isRemote(l.machine, weights) {
				chargeForMemory(l.machine, step.Kernel)
			}
		}
		for _, node := range stage.Body {
			if loop, _ := node.(*plan.Loop); takesBlocks(loop) {
				fetchNextBlock(l.machine, loop)
			}
		}
	}
}

// orderCalls nests the runtime's loops so that what is reused stays in the cache: a panel of large
// weights meets every row before the next is read, and a block of a long sum meets every tile.
func orderCalls(m *plan.Machine, step *plan.Step, allWeights int) {
	const fewRows = 256
	k, panels := step.Kernel, -1
	inRowLoop := step.In != nil && !step.In.IsRecurrence() && !step.In.IsOverBatch()
	if updated := k.Operands[k.Stores[0].Operand]; k.IsProduct() && updated.Panel.Width > 0 && !k.Accumulates {
		panels = updated.Panel.Axis // weights and the optimiser's state are then read from end to end
	}
	for _, operand := range k.InnerReads() {
		weights := k.Operands[operand]
		rows := reuse(k, weights)
		if isStack(step, operand) && isWorthFetching(m, allWeights, rows) && !inRowLoop {
			fetchWeights(step, operand)
		}
		staysInCache := rows > fewRows && weights.Bytes(reach(k, weights)) <= m.CacheShare
		if !k.IsProduct() || weights.Panel.Width == 0 || staysInCache {
			continue
		}
		panels = weights.Panel.Axis
		// A single row waits for its weights, of which the last step of time has left the end in the cache.
		k.Alternates = rows == 1 && step.In.IsRecurrence()
		if isWorthFetching(m, allWeights, rows) && !inRowLoop {
			fetchWeights(step, operand)
		}
	}
	rank := func(i int) int {
		switch {
		case inRowLoop && k.Axes[i].Within > 0: // it has a single block
			return k.Axes[i].Within - plan.MaxLoopAxes - 1
		case i == panels:
			return 0
		case k.Axes[i].IsReduced():
			return 1
		}
		return 2
	}
	k.Outer = slices.DeleteFunc(ir.AllAxes(len(k.Axes)), func(i int) bool { return !k.Axes[i].IsOuter() })
	slices.SortStableFunc(k.Outer, func(i, j int) int { return cmp.Compare(rank(i), rank(j)) })
}

// isStack reports whether an operand of a product is several matrices of weights that are too narrow for panels,
// as those of Winograd's points may be.
func isStack(step *plan.Step, operand int) bool {
	k, weights := step.Kernel, step.Kernel.Operands[operand]
	if !k.IsProduct() || k.Vector <= 0 || step.Operands[operand].Region != plan.Prepared {
		return false
	}
	isNarrow := weights.Panel.Width == 0 && weights.Strides[k.Vector] == 1
	return isNarrow && !k.Axes[0].IsReduced() && weights.Strides[0] != 0
}

// reuse returns how many of a product's results share each element of an operand.
func reuse(k *plan.Kernel, operand plan.Operand) int {
	count := 1
	for i, axis := range k.Axes {
		if axis.Kind == plan.Parallel && operand.Strides[i] == 0 {
			count *= axis.Size
		}
	}
	return count
}

// isWorthFetching reports whether a product gains by asking for its weights early, given the bytes of all the program's.
// A single row does nothing but read them, which the processor foresees well enough while they are in some cache.
func isWorthFetching(m *plan.Machine, allWeights, rows int) bool {
	if rows == 1 {
		return isRemote(m, allWeights)
	}
	return allWeights > 2*m.CacheShare
}

// isRemote reports whether so many bytes of weights are too many for any cache.
func isRemote(m *plan.Machine, allWeights int) bool { return allWeights > m.LastCache }
