package lower

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file has products, which leave memory idle, fetch what will be needed next.

// fetchWeights has each panel of cold weights arrive while the one before it is at work.
func (d *draft) fetchWeights(operand int) {
	k, weights := d.Kernel, d.Kernel.Operands[operand]
	block := weights.Panel.Width * points(k, plan.Reduced, plan.Axis.Span)
	ahead := plan.Operand{Type: weights.Type, Layout: plan.Layout{Strides: slices.Clone(weights.Strides), Panel: weights.Panel}}
	ahead.Prefetch = plan.Prefetch{Lead: block, Extent: reach(k, weights)}

	// Each call starts as far into the next block as its rows are into all rows.
	for i, axis := range k.Axes {
		if !axis.IsReduced() && weights.Strides[i] == 0 {
			block /= axis.Size
			ahead.Strides[i] = block
		}
	}
	k.Operands, d.operands = append(k.Operands, ahead), append(d.operands, d.operands[operand])
}

// fetchExamples shares out, among the products of a sweep, the tensors that its next few examples will read and write.
func fetchExamples(m *plan.Machine, sweep []draft) {
	const mostStreams = 3
	var tensors []*buffer
	for _, d := range sweep {
		for _, operand := range d.operands {
			if b := operand.buffer; b != nil && b.region == plan.PerExample && !b.local && !slices.Contains(tensors, b) {
				tensors = append(tensors, b)
			}
		}
	}
	for i := range sweep {
		d, k := &sweep[i], sweep[i].Kernel
		if k == nil || !k.IsProduct() || len(k.Outer) == 0 || k.Axes[k.Outer[0]].Symbol != ir.BatchSize {
			continue
		}
		room := terms(k) / d.Sweep.Examples / int(m.FarCache/m.Arithmetic) // the elements that arrive meanwhile
		for streams := 0; streams < mostStreams && len(tensors) > 0 && tensors[0].stride <= 2*room; streams++ {
			d.fetchExample(tensors[0])
			room, tensors = room-tensors[0].stride, tensors[1:]
		}
	}
}

func (d *draft) fetchExample(b *buffer) {
	k, few := d.Kernel, d.Sweep.Examples*b.stride
	ahead := plan.Operand{Type: b.element, Layout: plan.Layout{Strides: make([]int, len(k.Axes))}, Prefetch: plan.Prefetch{Lead: few, Extent: few}}
	for _, i := range k.Outer {
		ahead.Strides[i] = few / k.Axes[i].Size
		few = ahead.Strides[i] * k.Axes[i].Span()
	}
	k.Operands, d.operands = append(k.Operands, ahead), append(d.operands, location{buffer: b})
}
