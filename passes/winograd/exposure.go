package winograd

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// exposure is how far a program's results tell apart the positions along an axis of a tensor.
type exposure uint8

const (
	pooled  exposure = iota // a result that depends on any of them depends on all
	trimmed                 // or on all but those that a stride steps over
	exposed                 // a result keeps the axis, or a slice, a mask or a recurrence picks from it
)

// tensorAxis is one axis of one node.
type tensorAxis struct {
	node *ir.Node
	axis int
}

// exposures holds that of each axis.
type exposures map[tensorAxis]exposure

// findExposures follows the axes of a program's results back to its inputs.
func findExposures(p ir.Program, from provenances) exposures {
	e, loops := exposures{}, p.Loops()
	readWhole := map[tensorAxis]bool{}
	for _, root := range p.Roots() {
		e.expose(root)
	}
	for _, n := range slices.Backward(p.Nodes()) {
		if loops[n] != nil {
			e.expose(n)
		}
		for axis := range n.Shape {
			if at := (tensorAxis{n, axis}); !readWhole[at] {
				e[at] = max(e[at], trimmed)
			}
		}
		for k, arg := range n.Args {
			domain, read, _ := flow(n, k)
			points := e.ofPoints(n, k, from)
			for axis, index := range read {
				at := tensorAxis{arg, axis}
				for _, i := range index.Axes() {
					e[at] = max(e[at], points[i])
				}
				if covers(index, domain, at) {
					readWhole[at] = true
				} else if !slices.ContainsFunc(index.Steps, isStride) {
					e[at] = exposed
				}
			}
		}
	}
	return e
}

func isStride(step int) bool { return ints.Abs(step) > 1 }

func (e exposures) expose(n *ir.Node) {
	for _, axis := range n.Shape.NonUnitAxes() {
		e[tensorAxis{n, axis}] = exposed
	}
}

// ofPoints returns the exposure of each axis of the points at which a node reads its k'th argument.
func (e exposures) ofPoints(n *ir.Node, k int, from provenances) []exposure {
	domain, _, written := flow(n, k)
	points := make([]exposure, len(domain))
	for axis, index := range written {
		for _, i := range index.Axes() {
			points[i] = max(points[i], e[tensorAxis{n, axis}])
		}
	}
	for _, mask := range from.masks(n) {
		for _, i := range ir.ChangingAxes(mask) {
			points[i] = exposed
		}
	}
	if n.Op == ir.Scatter || n.Op == ir.Contract && !from.isWeights(n.Args[1-k]) {
		// Which terms count is up to the other operand, as it is to attention's shares.
		for _, i := range ir.AxesExcept(len(domain), written.Used(len(domain))...) {
			points[i] = exposed
		}
	}
	return points
}

// flow returns the points at which a node reads its k'th argument, where it reads that, and where in the result that goes.
func flow(n *ir.Node, k int) (domain ir.Shape, read, written ir.Map) {
	domain = n.Args[k].Shape
	same := ir.Identity(len(domain))
	switch {
	case n.Op == ir.Contract:
		return n.Domain, n.Maps[k], n.ResultMap()
	case k == 0 && (n.Op == ir.View || n.Op == ir.Gather):
		return n.Shape, n.Maps[0], ir.Identity(len(n.Shape))
	case n.Op == ir.Place:
		return domain, same, n.Maps[k]
	case n.Op.IsReduction():
		return domain, same, n.ResultMap()
	}
	return domain, same, same
}

// covers reports whether an index reaches every position along an axis that is not padding.
func covers(index ir.Affine, domain ir.Shape, at tensorAxis) bool {
	var before, after int
	if at.node.IsPadding() {
		_, before, after = margins(at.node, at.axis)
	}
	low, high := index.Range(domain)
	hasGaps := domain.Pick(index.Axes()).Len() <= high-low
	return !hasGaps && low <= before && high >= at.node.Shape[at.axis].Size-after-1
}

// margins returns the largest part of a Place and how much lies before and after it along an axis,
// or nil if the node is no Place that only shifts that part.
func margins(n *ir.Node, axis int) (part *ir.Node, before, after int) {
	if n.Op != ir.Place {
		return nil, 0, 0
	}
	part = slices.MaxFunc(n.Args, func(a, b *ir.Node) int { return a.Shape.Len() - b.Shape.Len() })
	at := n.Maps[slices.Index(n.Args, part)]
	if len(part.Shape) != len(n.Shape) || !at.OnlyShifts(part.Shape) {
		return nil, 0, 0
	}
	return part, at[axis].Offset, n.Shape[axis].Size - part.Shape[axis].Size - at[axis].Offset
}
