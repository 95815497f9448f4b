package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
)

// corner is an element that a sample takes a share of. It has a tensor of each for all the samples.
type corner struct{ index, share tensor }

func gridSample(n *node) tensor {
	x, grid := n.ranked(0, 3), n.ranked(1, 3)
	last := grid.rank() - 1
	if x.rank() != grid.rank() || grid.length(last) != x.rank()-2 {
		panic(term.Refusef("the grid %s does not suit the shape %s", grid, x))
	}
	corners := []corner{{grid.scalar(0), grid.scalar(1)}}
	for axis := 2; axis < x.rank(); axis++ {
		var more []corner
		at := grid.run(last, x.rank()-1-axis, 1).squeeze(last).merge(1, last).unsqueeze(1)
		for _, near := range n.neighbours(at, float64(x.length(axis))) {
			for _, c := range corners {
				more = append(more, corner{c.index.by("*", float64(x.length(axis))).apply("+", near.index), c.share.apply("*", near.share)})
			}
		}
		corners = more
	}
	pixels := x.merge(2, x.rank())
	total := x.scalar(0)
	for _, c := range corners {
		index := c.index.expand(slices.Replace(pixels.shape(), 2, 3, c.index.size(2)))
		total = pixels.pick(2, index).apply("*", c.share).apply("+", total)
	}
	return total.split(2, grid.shape()[1:last]...)
}

// neighbours returns the elements of an axis that make up a sample at a position from -1 to 1.
func (n *node) neighbours(at tensor, length float64) []corner {
	low, span := -0.5, length
	if n.flag("align_corners") {
		low = 0
		span = length - 1
	}
	at = at.by("+", 1).by("*", span/2).by("+", low)
	padding := n.text("padding_mode", "zeros")
	if padding == "reflection" && span > 0 {
		turns := at.by("-", low).by("/", 2*span)
		at = turns.apply("-", turns.by("+", 0.5).apply("floor")).apply("abs").by("*", 2*span).by("+", low)
	}
	if padding != "zeros" {
		at = at.by("clamp", 0, length-1)
	}
	near := []corner{{at.apply("round"), at.scalar(1)}}
	if n.text("mode", "linear") != "nearest" {
		below := at.apply("floor")
		near = []corner{{below, below.by("+", 1).apply("-", at)}, {below.by("+", 1), at.apply("-", below)}}
	}
	for i, c := range near {
		held := c.index.by("clamp", 0, length-1)
		near[i] = corner{held, held.apply("==", c.index).apply("*", c.share)}
	}
	return near
}
