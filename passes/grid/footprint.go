package grid

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// footprint is the bytes of a buffer that an access may touch in one example. It tells apart the margins of a
// padding from what they surround, and the parts of a concatenation from each other, so that none waits for the rest.
// It is nil if the access may touch any.
type footprint []box

// box is an element of a size at a start, repeated along some axes.
type box struct {
	start, size int
	axes        []stride
}

type stride struct{ bytes, count int }

func footprintOf(step *plan.Step, a plan.Access) footprint {
	at, operand := step.Operands[a.Operand], step.Kernel.Operands[a.Operand]
	if a.Scale != 0 || at.Steps[0] != 0 || at.PerPast != 0 {
		return nil
	}
	whole := box{start: at.Offset + operand.Bytes(a.Offset), size: operand.Bytes(1)}
	for i, axis := range step.Kernel.Axes {
		if axis.Symbol != ir.BatchSize && operand.Strides[i] != 0 {
			whole.axes = append(whole.axes, stride{operand.Bytes(operand.Strides[i]), axis.Size})
		}
	}
	pair := slices.IndexFunc(whole.axes, func(s stride) bool { return s.count == 2 })
	if pair < 0 {
		return footprint{whole}
	}
	// Opposite margins are one access.
	near := box{whole.start, whole.size, slices.Delete(slices.Clone(whole.axes), pair, pair+1)}
	far := box{whole.start + whole.axes[pair].bytes, whole.size, near.axes}
	return footprint{near, far}
}

// mayMeet is false only if two footprints in one buffer share no byte.
func (f footprint) mayMeet(other footprint) bool {
	if f == nil || other == nil {
		return true
	}
	return slices.ContainsFunc(f, func(b box) bool { return slices.ContainsFunc(other, b.mayMeet) })
}

// mayMeet looks for a period within which the boxes keep to different places.
func (b box) mayMeet(other box) bool {
	const unbounded = math.MaxInt / 4
	isApart := func(s stride) bool {
		period := ints.Abs(s.bytes)
		low, length := b.span(period)
		otherLow, otherLength := other.span(period)
		gap := otherLow - low - ints.FloorDiv(otherLow-low, period)*period
		return length <= gap && gap+otherLength <= period
	}
	return !isApart(stride{bytes: unbounded}) && !slices.ContainsFunc(b.axes, isApart) && !slices.ContainsFunc(other.axes, isApart)
}

// span returns the bytes that a box covers, without the axes that move it by whole periods.
func (b box) span(period int) (low, length int) {
	low, length = b.start, b.size
	for _, s := range b.axes {
		if s.bytes%period != 0 {
			low += min(s.bytes*(s.count-1), 0)
			length += ints.Abs(s.bytes) * (s.count - 1)
		}
	}
	return low, length
}
