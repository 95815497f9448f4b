package team

import (
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file lets threads part the examples of a batch: in a step that has too few blocks for them,
// and through all the turns of a recurrence, where they then never meet.

func partExamples(p *plan.Program, m *plan.Machine) {
	for _, stage := range p.Stages[1:] {
		for _, step := range plan.Steps(stage.Body) {
			if i := exampleAxis(step); i >= 0 {
				step.Kernel.Axes[i].Cut.Grain = 1
			}
		}
		for _, node := range stage.Body {
			if loop, _ := node.(*plan.Loop); loop.IsRecurrence() {
				loop.ByExamples = keepsExamplesApart(loop, m)
			}
		}
	}
}

// exampleAxis returns the axis along which a call may take any run of the examples, or -1.
func exampleAxis(step *plan.Step) int {
	k := step.Kernel
	if k == nil || step.In != nil && !step.In.IsRecurrence() {
		return -1
	}
	i := slices.IndexFunc(k.Axes, func(a plan.Axis) bool { return a.Symbol == ir.BatchSize })
	if i < 0 || k.Axes[i].Kind != plan.Parallel || k.IsAlongPanels(i) {
		return -1
	}
	return i
}

// keepsExamplesApart reports whether no example of a recurrence touches another's memory,
// and what they all read stays in each core's cache.
func keepsExamplesApart(loop *plan.Loop, m *plan.Machine) bool {
	buffers := map[*plan.Buffer]bool{}
	for _, step := range plan.Steps(loop.Body) {
		axis := exampleAxis(step)
		if axis < 0 {
			return false
		}
		for i, at := range step.Operands {
			isOwn := at.Region == plan.PerExample && step.Kernel.Operands[i].Strides[axis] != 0
			if !isOwn && (at.Region == plan.PerExample || step.Kernel.StoresTo(i)) {
				return false
			}
			buffers[at.Buffer] = true
		}
	}
	all, common := slices.Collect(maps.Keys(buffers)), 0
	for _, b := range all {
		sharesMemory := func(other *plan.Buffer) bool {
			return other != b && other.Region == b.Region && other.Start < b.Start+b.Size && b.Start < other.Start+other.Size
		}
		if b.Region != plan.PerExample {
			common += b.Size
		} else if slices.ContainsFunc(all, sharesMemory) {
			return false
		}
	}
	return m.WeightCost(common) == 0
}
