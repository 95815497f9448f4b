package kernel

import (
	"slices"

	"github.com/netc/netc/passes/plan"
)

// This file tiles the products of a plan.Kernel.SmallPicture, at whose edges most pieces are less than a whole tile.

// patchVectors is the width of a whole tile.
const patchVectors = 2

// patchSize returns a tile that spans both sides of the picture.
func (t *tiler) patchSize(unit []int, picture plan.Picture) []int {
	size := slices.Clone(unit)
	size[t.Vector] = patchVectors * t.Lanes
	size[picture.Height], size[picture.Width] = plan.PatchHeight, 2
	if t.Registers >= manyRegisters {
		size[picture.Width] = 4
	}
	return size
}

// patchColumns returns as many as leave room for their sums, so that a piece of few pixels still keeps a core busy.
func (g *generator) patchColumns() int {
	pixels := 1
	for _, side := range g.k.Sides() {
		pixels *= g.piece[side]
	}
	mostVectors := g.Registers * 3 / 4 / pixels
	vectors := patchVectors
	for 2*vectors <= mostVectors && vectors*g.Lanes < g.k.Axes[g.k.Vector].Span() {
		vectors *= 2
	}
	return vectors * g.Lanes
}
