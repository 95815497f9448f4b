package grid

import (
	"fmt"
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// mostIndexed is the most elements that 32 bits count, with room for the threads that go beyond the last.
const mostIndexed = math.MaxInt32 - 1<<24

// limitBatch keeps every offset of a part, and the number of its results and of its terms, within mostIndexed.
func (p *Program) limitBatch(part *Part) error {
	k := part.Kernel
	var counted []ir.Shape
	for _, kind := range []plan.AxisKind{plan.Parallel, plan.Reduced, plan.Overlapping} {
		counted = append(counted, ShapeOf(k, part.axes(kind)))
	}
	for i, at := range part.Operands {
		shape := ir.Dims(at.Size / k.Operands[i].Type.Size())
		if at.Region == plan.PerExample {
			shape = append(shape, ir.Batch)
		}
		counted = append(counted, shape)
	}
	for _, shape := range counted {
		each := max(shape.At(ir.BatchBase, 1).Len(), 1)
		if each > mostIndexed {
			return fmt.Errorf("%s: it has %d elements, and a GPU takes at most %d", part.Label, each, mostIndexed)
		}
		if shape.SpansBatch() {
			p.MaxBatch = min(p.MaxBatch, mostIndexed/each)
		}
	}
	return nil
}
