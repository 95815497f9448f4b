package lower

import (
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file decides how threads share the steps of one example. Moving values between the cores' caches costs about as
// much as a light layer does. So where it can, every step gives each thread the same run of the rows, and those stay put.

// hasLongSteps reports whether a stage's usual step is worth the threads' meeting after it, even where they are far apart.
func hasLongSteps(m *plan.Machine, stage plan.Stage) bool {
	var work plan.Cycles
	steps := plan.Steps(stage.Body)
	for _, step := range steps {
		if step.Kernel != nil {
			work += step.Kernel.Cost.Times(terms(step.Kernel))
		}
	}
	return !m.IsGPU && work >= m.UsualCall.Times(len(steps))/2
}

// isLong reports whether a step takes so long, with its rows on other cores, that threads would share it.
func isLong(m *plan.Machine, step *plan.Step) bool {
	work := step.Kernel.Cost.Times(terms(step.Kernel))
	transfers := m.OtherCore.Times(movedLines(m, step))
	worthSharing := m.UsualCall * 3 / 4
	return work+transfers >= worthSharing
}

// cutRows cuts a kernel's outermost axes into blocks that threads can share evenly, and reports whether it has rows enough.
func cutRows(m *plan.Machine, k *plan.Kernel) bool {
	const enoughParts = 8
	parts := 1
	for i := range k.Axes {
		axis := &k.Axes[i]
		if axis.Kind != plan.Parallel || k.IsAlongPanels(i) || i == k.Pairing(k.Vector) || k.IsProduct() && i == k.Vector {
			break
		}
		finest := ints.CeilDiv(axis.Size*parts, enoughParts)
		switch blocks := ints.CeilDiv(axis.Size, axis.Span()); {
		case i == k.Vector:
			limitAxis(k, i, min(axis.Span(), finest), m.PanelWidth())
		case i == k.Vector-1 && k.IsProduct():
			limitAxis(k, i, min(axis.Span(), finest), m.RowGrain())
		case axis.Symbol != ir.Static:
			limitAxis(k, i, min(axis.Span(), finest), k.Grain(i))
		case blocks%2 == 1 && blocks < enoughParts: // more would leave the tiles less room
			limitAxis(k, i, ints.CeilDiv(axis.Size, blocks+1), 1)
		}
		parts *= ints.CeilDiv(axis.Size, axis.Span())
		if parts%2 == 0 || parts >= enoughParts {
			break
		}
	}
	return parts > 1
}

// shareByRows is for a step whose rows have been cut. It counts as work what one thread would have to fetch from the others.
func shareByRows(m *plan.Machine, step *plan.Step) {
	k := step.Kernel
	k.ByRows = k.IsAlongPanels(k.Outer[0])
	k.Exchange = m.OtherCore.Times(movedLines(m, step)) / plan.Cycles(terms(k))
}

// gainsFromThreads reports whether a step is worth moving its activations between the cores' caches.
func gainsFromThreads(m *plan.Machine, step *plan.Step) bool {
	k := step.Kernel
	return !k.IsProduct() || k.Cost.Times(terms(k)) >= m.UsualCall+m.OtherCore.Times(movedLines(m, step))
}

// movedLines returns the cache lines of the activations that a step reads and writes.
func movedLines(m *plan.Machine, step *plan.Step) int {
	k, moved, seen := step.Kernel, 0, map[*plan.Buffer]bool{}
	for i, at := range step.Operands {
		if operand := k.Operands[i]; at.Region == plan.Scratch && !seen[at.Buffer] {
			moved += min(operand.Bytes(reach(k, operand)), at.Size)
			seen[at.Buffer] = true
		}
	}
	return moved / m.CacheLine
}

// chargeForMemory has a single row cost what its weights take to arrive. Each thread then brings bandwidth of its own.
func chargeForMemory(m *plan.Machine, k *plan.Kernel) {
	bytes := 0
	for _, operand := range k.Operands {
		if operand.Prefetch.Extent > 0 {
			bytes += operand.Bytes(operand.Prefetch.Extent)
		}
	}
	if bytes > 0 && k.IsSingleRow() {
		k.Cost = max(k.Cost, m.Memory.Times(bytes/m.Vector)/plan.Cycles(terms(k)))
		k.OneThread = false
	}
}
