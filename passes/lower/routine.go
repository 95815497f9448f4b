package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// routine returns the step for a group that the runtime computes. Its operands share the result's first axes.
func (b *kernelBuilder) routine(n *ir.Node) *plan.Step {
	last := len(n.Shape) - 1
	keys, result := b.find(n.Args[0]), b.locate(n)
	r := &plan.Routine{Op: n.Op, Type: keys.element, Keys: n.Args[0].Shape[last], Count: n.Shape[last].Size, Overlap: n.Value}
	step := &plan.Step{Label: b.group.Label(), In: b.in, Routine: r}
	step.Operands = []plan.Address{keys.address(b.along...), result.address(b.along...)}

	boxStrides := make([]int, last)
	if n.Op == ir.Suppress {
		boxes, ownAxis := b.find(n.Args[1]), len(n.Args[1].Shape)-2
		copy(boxStrides, boxes.Strides[:ownAxis])
		r.Box = boxes.Strides[ownAxis] * ir.Float.Size()
		queue := b.newBuffer(plan.Scratch, ir.Int, plan.Layout{}, r.Keys.Size*ir.Int.Size())
		step.Operands = append(step.Operands, boxes.address(b.along...), queue.address())
	}
	for _, axis := range n.Shape[:last].NonUnitAxes() {
		if isTime := slices.Contains(b.along, axis); !isTime {
			r.Rows = append(r.Rows, plan.Rows{
				Dim:    n.Shape[axis],
				Keys:   keys.Strides[axis] * r.Type.Size(),
				Result: result.Strides[axis] * ir.Int.Size(),
				Boxes:  boxStrides[axis] * ir.Float.Size(),
			})
		}
	}
	return step
}
