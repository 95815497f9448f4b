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
			ahead.Prefetch.Extent = ahead.Prefetch.Extent * axis.Size / axis.Span()
			if len(k.Sides()) == 2 && axis.Span() == axis.Size {
				ahead.Prefetch.Extent = int(float64(ahead.Prefetch.Extent) / plan.LikelySide)
			}
		default:
			block /= axis.Size
			ahead.Strides[i] = block
		}
	}
	k.Operands = append(k.Operands, ahead)
	step.Operands = append(step.Operands, step.Operands[operand])
}

// takesBlocks reports whether a loop, which may be nil, takes a few examples or a few rows in each turn.
func takesBlocks(loop *plan.Loop) bool {
	return loop != nil && len(loop.Axes) == 1 && !loop.IsRecurrence()
}

// blockedTensor is a tensor of which each turn of a loop takes a block in one piece.
type blockedTensor struct {
	*plan.Buffer
	element ir.Type
	stride  int // along the loop's axis, in elements
}

func blockedTensors(loop *plan.Loop) (tensors []blockedTensor) {
	for _, step := range plan.Steps(loop.Body) {
		for i, at := range step.Operands {
			t := step.Kernel.Operands[i].Type
			tensor := blockedTensor{at.Buffer, t, at.Steps[0] / t.Size()}
			if liesInBlocks(loop, at) && !slices.Contains(tensors, tensor) {
				tensors = append(tensors, tensor)
			}
		}
	}
	return tensors
}

// liesInBlocks reports whether a loop's axis is the outermost of some memory that a call writes.
func liesInBlocks(loop *plan.Loop, at plan.Address) bool {
	if loop.IsOverBatch() {
		return at.Region == plan.PerExample
	}
	return at.Region == plan.Scratch && 2*at.Steps[0]*loop.Axes[0].Size > at.Size
}

// fetchNextBlock shares out, among the products of a loop, the tensors that its next turn will read and write.
func fetchNextBlock(m *plan.Machine, loop *plan.Loop) {
	const mostStreams = 3
	tensors, steps := blockedTensors(loop), plan.Steps(loop.Body)
	if !loop.IsOverBatch() {
		slices.Reverse(steps) // the weights that a block of rows meets would push out what came early
	}
	for _, step := range steps {
		k := step.Kernel
		if !k.IsProduct() || len(k.Outer) == 0 || k.Axes[k.Outer[0]].Within != 1 {
			continue
		}
		room := terms(k) / k.Axes[k.Outer[0]].Size / int(m.FarCache/m.Arithmetic) // the elements that arrive meanwhile
		for streams := 0; streams < mostStreams && len(tensors) > 0 && tensors[0].stride <= 2*room; streams++ {
			fetchBlock(step, tensors[0], loop.Axes[0].Block)
			room -= tensors[0].stride
			tensors = tensors[1:]
		}
	}
}

// fetchBlock gives each call of a step its share of the next block of a tensor.
func fetchBlock(step *plan.Step, t blockedTensor, block int) {
	k := step.Kernel
	share := k.Axes[k.Outer[0]].Size * t.stride
	ahead := plan.Operand{Type: t.element, Layout: plan.Layout{Strides: make([]int, len(k.Axes))}}
	ahead.Prefetch = plan.Prefetch{Lead: block * t.stride, Extent: share}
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
