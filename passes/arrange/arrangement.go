package arrange

import (
	"cmp"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Arrangement is the order of a tensor's axes in memory.
type Arrangement struct {
	order      []int // outermost first; axes along which a value does not vary may be missing
	panel      int   // the width of the panels that the innermost axis is cut into, or 0
	deliberate bool  // a contraction asked for it
}

// Minor returns the innermost axis, or -1.
func (a Arrangement) Minor() int {
	if len(a.order) == 0 {
		return -1
	}
	return a.order[len(a.order)-1]
}

// HasPanels reports whether the innermost axis is cut into panels.
func (a Arrangement) HasPanels() bool { return a.panel > 0 }

// Covering returns the arrangement of a stored tensor: the batch, the missing axes, and then the others.
func (a Arrangement) Covering(shape ir.Shape) Arrangement {
	order := shape.NonUnitAxes()
	rank := func(axis int) int {
		if shape[axis].Symbol == ir.BatchSize {
			return -2
		}
		return slices.Index(a.order, axis)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(rank(i), rank(j)) })
	a.order = order
	return a
}

// withMinor moves an axis innermost.
func (a Arrangement) withMinor(axis int) Arrangement {
	order := slices.DeleteFunc(slices.Clone(a.order), func(i int) bool { return i == axis })
	return Arrangement{order: append(order, axis), deliberate: true}
}

// pulled returns the order of the axes of m's domain when they index a tensor with this arrangement.
func (a Arrangement) pulled(m ir.Map) Arrangement {
	result := Arrangement{deliberate: a.deliberate}
	for _, source := range a.order {
		axes, steps := m[source].Axes(), m[source].Steps
		slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(ints.Abs(steps[j]), ints.Abs(steps[i])) })
		result.order = append(result.order, axes...)
	}
	return result
}

// pushed returns the order of a tensor's axes when m indexes it from a domain with this arrangement.
func (a Arrangement) pushed(m ir.Map) Arrangement {
	result := Arrangement{deliberate: a.deliberate}
	for _, axis := range a.order {
		if target := m.IndexedBy(axis); target >= 0 {
			result.order = result.withMinor(target).order
		}
	}
	return result
}

// Layout returns the strides of a stored tensor and its bytes, for one example if it has a batch axis.
// The runtime copies the examples of an external tensor whole, so only their ends are padded.
func (a Arrangement) Layout(m *plan.Machine, t ir.Type, shape ir.Shape, external bool) (plan.Layout, int) {
	layout, bytes := plan.Layout{Strides: make([]int, len(shape))}, t.Size()
	for i, axis := range slices.Backward(a.order) {
		length, inside := shape[axis].Size, len(a.order)-1-i
		switch {
		case shape[axis].Symbol == ir.BatchSize:
			length = 1
			bytes = paddedRow(m, bytes)
		case a.panel > 0 && inside == 0:
			length = a.panel
		case a.panel > 0, external, m.IsGPU:
		case inside == 1:
			bytes = paddedRow(m, bytes)
		case inside > 2:
			bytes = m.Stagger(bytes, pointsInFlight)
		}
		layout.Strides[axis] = bytes / t.Size()
		bytes *= length
	}
	if a.panel > 0 {
		layout.Panel = plan.Panel{Axis: a.Minor(), Width: a.panel, Stride: bytes / t.Size()}
		bytes *= ints.CeilDiv(shape[a.Minor()].Size, a.panel)
	}
	return layout, bytes
}

// About how many runs of one tensor a kernel walks side by side: the rows of a register tile, and the points of Winograd's.
const rowsInFlight, pointsInFlight = 32, 16

// paddedRow starts long rows on a cache line.
func paddedRow(m *plan.Machine, bytes int) int {
	if bytes <= m.CacheLine {
		return bytes
	}
	return m.Stagger(ints.RoundUp(bytes, m.CacheLine), rowsInFlight)
}
