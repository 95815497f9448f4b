package codegen

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// largeTable is the size from which a table that is only looked up in stays in its file. Each look-up in a larger one
// misses the cache wherever it lies, and only the rows in use need be resident.
const largeTable = 8 << 20

// hotWeights returns the starts of the weights that the runtime should copy from their file: those that predictions read unpacked.
func (g *generator) hotWeights() map[int]bool {
	hot := map[int]bool{}
	for _, p := range g.programs {
		if !p.predicts() {
			continue
		}
		for _, step := range plan.Steps(p.Stages[1].Body) {
			if step.Kernel == nil {
				continue
			}
			for _, e := range step.Kernel.Exprs {
				if e.Op != ir.Read {
					continue
				}
				if at := step.Operands[e.Operand]; at.Region == plan.Weights && (e.Scale == 0 || at.Size < largeTable) {
					hot[at.Start] = true
				}
			}
		}
	}
	return hot
}
