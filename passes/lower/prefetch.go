package lower

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file has products, which leave memory idle, fetch what will be needed next.

// fetchWeights has each panel of cold weights arrive while the one before it is at work.
func fetchWeights(step *plan.Step, operand int) {
	k, weights := step.Kernel, step.Kernel.Operands[operand]
	block := cmp.Or(weights.Panel.Width, k.Axes[k.Vector].Size)
	for i, axis := range k.Axes {
		if axis.IsReduced() && weights.Strides[i] != 0 {
			block *= axis.Span()
		}
	}
	ahead := plan.Operand{Type: weights.Type, Layout: plan.Layout{Strides: slices.Clone(weights.Strides), Panel: weights.Panel}}
	ahead.Prefetch = plan.Prefetch{Lead: block, Extent: reach(k, weights)}

	// Each call starts as far into the next block as its rows are into all rows.
	// Along a run-time length any call may be the last, so each asks for all of the block.
	for i, axis := range k.Axes {
		switch {
		case axis.IsReduced(), weights.Strides[i] != 0:
		case axis.Varies():
			ahead.Prefetch.Extent = ahead.Prefetch.Extent * axis.Size / min(axis.Span(), axis.Size)
		default:
			block /= axis.Size
			ahead.Strides[i] = block
		}
	}
	k.Operands = append(k.Operands, ahead)
	step.Operands = append(step.Operands, step.Operands[operand])
}

// batchTensor is a tensor of which each turn of a loop over the batch takes a few examples.
type batchTensor struct {
	*plan.Buffer
	element ir.Type
	stride  int // between examples, in elements
}

// fetchExamples shares out, among the products of a loop, the tensors that its next few examples will read and write.
func fetchExamples(m *plan.Machine, loop *plan.Loop) {
	const mostStreams = 3
	steps, examples := plan.Steps(loop.Body), loop.Axes[0].Block
	var tensors []batchTensor
	for _, step := range steps {
		for i, at := range step.Operands {
			t := step.Kernel.Operands[i].Type
			if tensor := (batchTensor{at.Buffer, t, at.Steps[0] / t.Size()}); at.Region == plan.PerExample && !slices.Contains(tensors, tensor) {
				tensors = append(tensors, tensor)
			}
		}
	}
	for _, step := range steps {
		k := step.Kernel
		if !k.IsProduct() || len(k.Outer) == 0 || k.Axes[k.Outer[0]].Symbol != ir.BatchSize {
			continue
		}
		room := terms(k) / examples / int(m.FarCache/m.Arithmetic) // the elements that arrive meanwhile
		for streams := 0; streams < mostStreams && len(tensors) > 0 && tensors[0].stride <= 2*room; streams++ {
			fetchExample(step, tensors[0], examples)
			room -= tensors[0].stride
			tensors = tensors[1:]
		}
	}
}

// fetchExample gives each call of a step its share of the next examples of a tensor.
func fetchExample(step *plan.Step, t batchTensor, examples int) {
	k, share := step.Kernel, examples*t.stride
	ahead := plan.Operand{Type: t.element, Layout: plan.Layout{Strides: make([]int, len(k.Axes))}, Prefetch: plan.Prefetch{Lead: share, Extent: share}}
	at := plan.Address{Buffer: t.Buffer}
	at.Steps[0] = ahead.Bytes(t.stride)
	for _, i := range k.Outer {
		ahead.Strides[i] = share / k.Axes[i].Size
		share = ahead.Strides[i] * k.Axes[i].Span()
		if within := k.Axes[i].Within; within > 0 {
			at.Steps[within-1] = ahead.Bytes(ahead.Strides[i])
		}
	}
	k.Operands = append(k.Operands, ahead)
	step.Operands = append(step.Operands, at)
}
