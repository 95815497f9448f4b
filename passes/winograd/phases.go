package winograd

import (
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// A window with a stride is a sum of windows without one: one over the even elements and one over the odd, for a stride of 2.
// These phases are cut into the same tiles, so that one kernel makes all their points, and one takes the products back and adds them up.

// phase is a contraction over every so many taps of some windows.
type phase struct {
	*ir.Node          // which is in no graph
	firstPoints []int // where its points start, among those of all the phases
	isPointwise bool  // each window has one tap
}

// taps returns how many a window has in one of its phases.
func (s slide) taps(domain ir.Shape, phase int) int {
	return ints.CeilDiv(domain[s.tap].Size-phase, s.stride)
}

// splitPhases returns the contractions that add up to n. Without a stride that is n itself.
func splitPhases(n *ir.Node, slides []slide) (phases []phase) {
	strides := make([]int, len(slides))
	for i, s := range slides {
		strides[i] = s.stride
	}
	for _, firstTaps := range combin.Cartesian(strides) {
		p := phase{Node: new(*n), isPointwise: true}
		p.Domain, p.Maps = slices.Clone(n.Domain), nil
		taps := ir.Identity(len(n.Domain))
		for i, s := range slides {
			p.Domain[s.tap].Size = s.taps(n.Domain, firstTaps[i])
			p.isPointwise = p.isPointwise && p.Domain[s.tap].IsUnit()
			p.firstPoints = append(p.firstPoints, s.pointsBefore(n.Domain, firstTaps[i]))
			taps[s.tap].Offset = firstTaps[i]
			taps[s.tap].Steps[s.tap] = s.stride
		}
		for _, at := range n.Maps {
			p.Maps = append(p.Maps, at.After(taps, len(n.Domain)).Within(p.Domain))
		}
		phases = append(phases, p)
	}
	return phases
}

// pointsBefore counts the points that a tile has in the earlier phases of a window.
func (s slide) pointsBefore(domain ir.Shape, phase int) (points int) {
	for earlier := range phase {
		points += s.outputs + s.taps(domain, earlier) - 1
	}
	return points
}

// sideBySide puts the products of all the phases into one tile of points.
func (t transformer) sideBySide(phases []phase, products []*ir.Node) *ir.Node {
	if len(phases) == 1 {
		return products[0]
	}
	last := len(phases) - 1
	shape := slices.Clone(products[last].Shape)
	rank := len(shape) - len(phases[last].firstPoints)
	for i, first := range phases[last].firstPoints {
		shape[rank+i].Size += first
	}
	places := make([]ir.Map, len(phases))
	for k, p := range phases {
		places[k] = ir.Identity(len(shape))
		for i, first := range p.firstPoints {
			places[k][rank+i].Offset = first
		}
	}
	return t.Graph.Place(shape, 0, products, places)
}
