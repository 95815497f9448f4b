package team

import (
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// cut is an axis of a kernel that members part.
type cut struct {
	axis int
	plan.Cut
}

// cuts holds the steps that are cut. Every member does the whole of any other.
type cuts map[*plan.Step]cut

// possibleCuts returns those of a step, outermost first, given the axis that was cut before it.
func possibleCuts(m *plan.Machine, step *plan.Step, previous plan.Axis) (all []cut) {
	k := step.Kernel
	if k == nil || scatters(step) || k.Loads() == nil { // padding is quicker to write again than to hand over
		return nil
	}
	for i, axis := range k.Axes {
		hasRange := axis.IsOuter() || len(k.Outer) < plan.MaxOuterAxes
		if axis.Kind != plan.Parallel || axis.Symbol != ir.Static || axis.Within > 0 || i == k.Pairing(k.Vector) || !hasRange {
			continue
		}
		for _, grain := range grains(m, k, i, previous) {
			if grain < axis.Size {
				all = append(all, cut{i, plan.Cut{Grain: grain}})
			}
		}
	}
	return all
}

// grains returns those worth trying along an axis: the finest that suits its tiles, and one that matches the previous cut.
func grains(m *plan.Machine, k *plan.Kernel, i int, previous plan.Axis) []int {
	size := k.Axes[i].Size
	switch {
	case k.IsAlongPanels(i):
		return []int{k.Axes[i].Block}
	case i == k.Vector && k.IsProduct() && ints.CeilDiv(size, m.PanelWidth())%2 == 0:
		return []int{m.PanelWidth()}
	case i == k.Vector && size == previous.Size && !k.IsProduct() && k.Pairing(i) < 0: // such as the statistics of rows
		return []int{m.Lanes(), previous.Cut.Grain}
	case i == k.Vector:
		return []int{m.Lanes()}
	}
	if scaled := previous.Cut.Grain * size; scaled > previous.Size && scaled%previous.Size == 0 {
		return []int{1, scaled / previous.Size}
	}
	return []int{1}
}

// of returns the axis as it would be cut.
func (c cut) of(k *plan.Kernel) plan.Axis {
	axis := k.Axes[c.axis]
	axis.Cut = c.Cut
	return axis
}

// apply makes the axis one of the runtime's, which then gives each call a member's part of it.
func (c cut) apply(k *plan.Kernel, members int) {
	axis := &k.Axes[c.axis]
	if !axis.IsOuter() {
		axis.Block = axis.Size
		k.Outer = append(k.Outer, c.axis)
	}
	axis.Cut = plan.Cut{Grain: c.Grain, Members: members}
}
