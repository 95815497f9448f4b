package winograd

import (
	"maps"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// costModel estimates the time of contractions.
type costModel struct {
	*plan.Machine
	training bool
}

// chooseSlides returns those of some windows of a contraction that Winograd's algorithm should shorten, and by how much.
func (m costModel) chooseSlides(n *ir.Node, found []slide) (best []slide) {
	const (
		worthwhile = 0.9 // a smaller gain would not pay for the code and the rounding
		mostPoints = 36  // in a phase of a tile, whose code is written out in full
		mostInAll  = 128 // its phases
	)
	if len(found) == 0 || slices.ContainsFunc(found, func(s slide) bool { return s.source != found[0].source }) {
		return nil
	}
	if _, count := channels(n, found[0].source); count < m.Lanes()/2 {
		// So few channels may lie in planes, along whose rows tiles would have to be gathered.
		found = slices.DeleteFunc(found, func(s slide) bool { return n.Maps[s.source].IndexedBy(s.position) == len(n.Maps[s.source])-1 })
	}
	least := worthwhile * m.cycles(n, nil)
	var try func(chosen, rest []slide, room int)
	try = func(chosen, rest []slide, room int) {
		for i, s := range rest {
			for _, products := range slices.Sorted(maps.Keys(filterPoints)) {
				s.outputs = products + 1 - s.taps(n.Domain, 0)
				more := append(slices.Clip(chosen), s)
				if products > room || !s.hasFilters(n.Domain) || countPoints(n.Domain, more) > mostInAll {
					continue
				}
				if cost := m.cyclesInPhases(n, more); cost < least {
					best, least = more, cost
				}
				try(more, rest[i+1:], room/products)
			}
		}
	}
	try(nil, found, mostPoints)
	return best
}

// hasFilters reports whether each phase of a window can be cut into tiles of its outputs.
func (s slide) hasFilters(domain ir.Shape) bool {
	if s.outputs < 2 {
		return false
	}
	_, isCountable := s.tileCount(domain)
	fewest := s.taps(domain, s.stride-1)
	return isCountable && (fewest == 1 || filterPoints[s.outputs+fewest-1] != nil)
}

// countPoints returns those of a tile, in all its phases.
func countPoints(domain ir.Shape, slides []slide) int {
	points := 1
	for _, s := range slides {
		points *= s.pointsBefore(domain, s.stride)
	}
	return points
}

func (m costModel) cyclesInPhases(n *ir.Node, slides []slide) (total plan.Cycles) {
	for _, p := range splitPhases(n, slides) {
		if p.isPointwise {
			total += m.cycles(p.Node, nil)
		} else {
			total += m.cycles(p.Node, slides)
		}
	}
	return total
}

// cycles estimates the time of a contraction with some windows shortened.
func (m costModel) cycles(n *ir.Node, slides []slide) plan.Cycles {
	products, sizes := shortenedSizes(n, slides)
	total, transforms := m.each(m.Arithmetic, products), plan.Cycles(0)
	for k, size := range sizes {
		isFixed := k < 2 && !m.training && ir.Fixed{}.Has(n.Args[k])
		if shape := n.Target(k); slides != nil && !isFixed {
			// Tensors with a batch axis stay in the cache a few examples at a time.
			moved, examples := elements(n, k, slides)+size, shape.Len()/shape.Example().Len()
			transforms += m.StepOverhead + m.each(m.moveCost(moved/float64(examples)), moved/m.laneUse(n, k))
		}
		if isFixed && !m.fitsCache(2*size) {
			const exposed = 10 // the arithmetic hides all but one part in so many of the fetch
			fetch := m.each(m.Memory, size/likelyShare(n.Domain))
			total = max(total, fetch) + fetch/exposed
		}
	}
	return total + m.each(m.Cache/2, sizes[2]) + transforms
}

// shortenedSizes counts the products, and the elements of the operands and the result, with some windows shortened.
func shortenedSizes(n *ir.Node, slides []slide) (products float64, sizes [3]float64) {
	products = float64(n.Domain.Len())
	for k := range sizes {
		sizes[k] = elements(n, k, slides)
	}
	for _, s := range slides {
		positions, taps := float64(n.Domain[s.position].Size), float64(n.Domain[s.tap].Size)
		points, tiles := float64(s.outputs)+taps-1, s.likelyTiles(n.Domain)
		products *= tiles * points / (positions * taps)
		for k, at := range n.Maps {
			switch {
			case k == s.source:
				sizes[k] *= tiles * points / (positions + float64(s.dilation)*(taps-1))
			case at.Uses(s.position):
				sizes[k] *= tiles * points / positions
			case at.Uses(s.tap):
				sizes[k] *= points / taps
			}
		}
	}
	return products, sizes
}

// elements counts those of its k'th tensor that a phase of some windows touches.
func elements(n *ir.Node, k int, slides []slide) float64 {
	count := n.Target(k).Len()
	if slides == nil || k != slides[0].source {
		return float64(min(count, n.Domain.Pick(n.Maps[k].Used(len(n.Domain))).Len()))
	}
	for _, s := range slides {
		count /= s.stride
	}
	return float64(count)
}

// each returns the cost of some elements, given that of a vector.
func (m costModel) each(vector plan.Cycles, elements float64) plan.Cycles {
	return m.PerLane(vector) * plan.Cycles(elements)
}

func (m costModel) fitsCache(elements float64) bool {
	return elements*float64(ir.Float.Size()) <= float64(m.CacheShare)
}

// moveCost returns what it takes to load or store a vector, in a step that touches so many elements.
func (m costModel) moveCost(elements float64) plan.Cycles {
	if m.fitsCache(elements) {
		return m.Cache
	}
	return m.FarCache
}

// laneUse returns how full the vectors are that run along the channels of a contraction's k'th tensor.
func (m costModel) laneUse(n *ir.Node, k int) float64 {
	_, count := channels(n, k)
	return float64(count) / float64(ints.RoundUp(count, m.Lanes()))
}
