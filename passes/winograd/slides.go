package winograd

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// slide is a window of a contraction: one operand is read at stride·position + dilation·tap, and the other two tensors follow one of those each.
type slide struct {
	position, tap int // axes of the domain
	stride        int
	dilation      int // 1 if there is a stride
	source        int // the operand
	outputs       int // how many positions share their products
}

func (s slide) isStrided() bool { return s.stride > 1 }

// tiles returns how many tiles cover a window's positions. With a dilation, so many tiles interleave.
func (s slide) tiles(domain ir.Shape) int {
	return ints.CeilDiv(domain[s.position].Size, s.dilation*s.outputs) * s.dilation
}

// along returns the axis that a window slides along.
func (s slide) along(n *ir.Node) tensorAxis {
	return tensorAxis{n.Args[s.source], n.Maps[s.source].IndexedBy(s.position)}
}

// roles returns the window's axis that the result keeps, and the one that is summed.
func (s slide) roles(n *ir.Node) (kept, summed int) {
	if n.ResultMap().Uses(s.position) {
		return s.position, s.tap
	}
	return s.tap, s.position
}

// findSlides returns the windows that can be cut into tiles.
func findSlides(n *ir.Node) []slide {
	return slices.DeleteFunc(findWindows(n), func(s slide) bool { return !s.fits(n) })
}

// findWindows returns the windows of a contraction that overlap, and have no more than one of a stride and a dilation.
func findWindows(n *ir.Node) (slides []slide) {
	if n.Op != ir.Contract {
		return nil
	}
	for source := range 2 {
		for _, index := range n.Maps[source] {
			axes := index.Axes()
			if len(axes) != 2 {
				continue
			}
			s := slide{position: axes[0], tap: axes[1], source: source}
			if n.Domain[s.position].Size < n.Domain[s.tap].Size {
				s.position, s.tap = s.tap, s.position
			}
			s.stride, s.dilation = index.Steps[s.position], index.Steps[s.tap]
			if s.stride == 1 && s.dilation > 0 || s.isStrided() && s.dilation == 1 && s.stride < n.Domain[s.tap].Size {
				slides = append(slides, s)
			}
		}
	}
	return slides
}

// fits reports whether one of the window's axes is summed against the other operand, and the other is a whole axis of the result.
func (s slide) fits(n *ir.Node) bool {
	if n.Domain[s.position].Varies() && !s.suitsLength(n) || n.Domain[s.tap].Varies() {
		return false
	}
	source, other, result := n.Maps[s.source], n.Maps[1-s.source], n.ResultMap()
	kept, summed := s.roles(n)
	if s.isStrided() && (kept != s.position || s.leftOver(n) >= s.stride) {
		return false
	}
	slidesInSource := isAloneIn(source, kept, 2) && isAloneIn(source, summed, 2)
	isSummedInOther := isAloneIn(other, summed, 1) && !other.Uses(kept)
	isKeptInResult := isAloneIn(result, kept, 1) && !result.Uses(summed)
	if !slidesInSource || !isSummedInOther || !isKeptInResult {
		return false
	}
	target := result.IndexedBy(kept)
	_, isPlain := result[target].Plain()
	isWholeAxis := isPlain && n.Shape[target] == n.Domain[kept] && n.Domain[kept].Symbol != ir.BatchSize
	return isWholeAxis && (summed == s.tap || other[other.IndexedBy(summed)].Steps[summed] == 1)
}

// leftOver returns how many elements of its source lie beyond a window's last position.
func (s slide) leftOver(n *ir.Node) int {
	source := s.along(n)
	_, last := n.Maps[s.source][source.axis].Range(n.Domain)
	return source.node.Shape[source.axis].Size - 1 - last
}

// isAloneIn reports whether an axis of the domain moves just one index of m, which depends on so many axes in all.
func isAloneIn(m ir.Map, axis, among int) bool {
	i := m.IndexedBy(axis)
	return i >= 0 && !m[i+1:].Uses(axis) && len(m[i].Axes()) == among
}

// channels returns the longest axis of the domain that a contraction's k'th tensor follows apart from its windows, and its length.
func channels(n *ir.Node, k int) (axis, count int) {
	slides := findWindows(n)
	for _, i := range n.Maps[k].Used(len(n.Domain)) {
		sliding := slices.ContainsFunc(slides, func(s slide) bool { return i == s.position || i == s.tap })
		if !sliding && n.Domain[i].Symbol == ir.Static && n.Domain[i].Size > count {
			axis, count = i, n.Domain[i].Size
		}
	}
	return axis, max(count, 1)
}
