package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// shareProducts marks the products that examples of different lengths take together, a panel of weights at a time.
// Weights that stay in the cache from one example to the next gain nothing from that.
func (l *lowerer) shareProducts(p *plan.Program) {
	if l.Training || l.Longest == nil || l.Batch.Symbol != ir.BatchSize || p.Sizes[plan.Prepared] <= 2*l.machine.CacheShare {
		return
	}
	for _, stage := range p.Stages[1:] {
		for _, node := range stage.Body {
			step, isStep := node.(*plan.Step)
			if !isStep || step.Kernel == nil || !step.Kernel.IsProduct() {
				continue
			}
			k := step.Kernel
			if i := slices.IndexFunc(k.Outer, func(axis int) bool { return walksPanels(step, axis) }); i >= 0 {
				k.Outer = slices.Concat(k.Outer[i:i+1], k.Outer[:i], k.Outer[i+1:])
				step.IsShared = true
			}
		}
	}
}

// walksPanels reports whether an axis of a product leads from one panel of its weights to the next.
func walksPanels(step *plan.Step, axis int) bool {
	k := step.Kernel
	return k.Axes[axis].Kind == plan.Parallel && slices.ContainsFunc(k.InnerReads(), func(operand int) bool {
		panel := k.Operands[operand].Panel
		return step.Operands[operand].Region == plan.Prepared && panel.Width > 0 && panel.Axis == axis
	})
}
