package winograd

import (
	"slices"

	"github.com/netc/netc/ir"
)

// A shortened window feels its whole tile: by rounding, and outright if that holds NaN or a huge value.
// This file decides where no result can show that, and where only that of a picture can.

// verdict says what comes of shortening a window.
type verdict uint8

const (
	unseen  verdict = iota // every result depends on the whole axis anyway
	spreads                // a picture's results feel pixels a little beyond their windows
	leaks                  // a result may feel a later step, or padding
)

// safety judges the windows of a program. The first stage is the net itself, and any other holds its gradients.
type safety struct {
	provenances
	exposures    exposures
	centred      centred
	forward      map[*ir.Node]bool
	mayBeOrdered bool    // the program masks or delays something, so not even a centred window shows that an axis is not time
	worst        verdict // of the forward windows
}

func newSafety(p ir.Program) *safety {
	s := &safety{provenances: findProvenances(p.Nodes()), forward: map[*ir.Node]bool{}}
	s.exposures = findExposures(p[:1], s.provenances)
	nodes := p[:1].Nodes()
	s.centred = findCentred(nodes)
	s.mayBeOrdered = slices.ContainsFunc(nodes, func(n *ir.Node) bool { return delays(n) || s.masksData(n) || s.masksFilter(n) })
	for _, n := range nodes {
		s.forward[n] = true
		for _, w := range slices.DeleteFunc(findWindows(n), slide.isStrided) {
			s.worst = max(s.worst, s.byExposure(n, w))
		}
	}
	return s
}

// judge returns the verdict on one window of a contraction.
func (s *safety) judge(n *ir.Node, w slide) verdict {
	switch {
	case !s.isLearned(n.Args[w.source]):
		return leaks // raw data may have any range
	case !s.forward[n]:
		return s.worst
	}
	return s.byExposure(n, w)
}

func (s *safety) byExposure(n *ir.Node, w slide) verdict {
	level := s.exposures[w.along(n)]
	if level == pooled || s.centred[w.along(n)] && !s.mayBeOrdered {
		return unseen
	}
	windows := findWindows(n)
	isOffCentre := func(w slide) bool { return !w.isCentred(n) }
	if s.mayBeOrdered || !isPicture(n, windows) || level == exposed && slices.ContainsFunc(windows, isOffCentre) {
		return leaks
	}
	return spreads
}

// isPicture reports whether a contraction has two or more axes of positions, and a window along each.
func isPicture(n *ir.Node, windows []slide) bool {
	positions := 0
	for _, axis := range n.ResultMap().Used(len(n.Domain)) {
		if !n.Maps[1-windows[0].source].Uses(axis) && n.Domain[axis].Symbol != ir.BatchSize {
			positions++
		}
	}
	return positions >= 2 && positions == len(windows)
}

// isCentred reports whether a window's padding lets it look as far ahead as back.
// Padding that lengthens the result does not count: causal nets crop its end.
func (s slide) isCentred(n *ir.Node) bool {
	padded := s.along(n)
	var before, after int
	for x := padded.node; x != nil; { // reflection pads one axis at a time
		part, first, last := margins(x, padded.axis)
		x, before, after = part, before+first, after+last
	}
	kept, _ := s.roles(n)
	return after > 0 && after >= before && n.Domain[kept].Size <= padded.node.Shape[padded.axis].Size-before-after
}

// delays reports whether a node puts more constants before a tensor than after it.
func delays(n *ir.Node) bool {
	if n.Op != ir.Place || len(n.Args) > 1 && n.Args[0].Op != ir.Const {
		return false
	}
	return slices.ContainsFunc(n.Shape.NonUnitAxes(), func(axis int) bool {
		_, before, after := margins(n, axis)
		return before > after
	})
}
