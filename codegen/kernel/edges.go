package kernel

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file keeps a core busy on the rows that a product's tiles leave over, which would have too few sums in flight.

// patchSize returns a tile that spans both sides of a plan.Kernel.SmallPicture.
func (t *tiler) patchSize(unit []int, picture plan.Picture) []int {
	size := slices.Clone(unit)
	size[t.Vector] = 2 * t.Lanes
	size[picture.Height], size[picture.Width] = plan.PatchHeight, 2
	if t.Registers > 16 {
		size[picture.Width] = 4
	}
	return size
}

// mayWiden reports whether a tile is a plain one of floats, across a fixed number of columns.
func (t *tiler) mayWiden(tile tiling) bool {
	if !t.isProduct || t.Lanes == 1 || t.Vector < 1 || t.Vector != t.resultAxes-1 {
		return false
	}
	isPlain := tile.passing == nil && tile.ways == 1 && t.factors[0].Moves(t.Vector) != t.factors[1].Moves(t.Vector)
	return isPlain && t.Axes[t.Vector].Symbol == ir.Static
}

// walkResults writes the loops over a kernel's results.
func (g *generator) walkResults() {
	axes := g.axes(false)
	if !g.tile.widens {
		g.walk(axes, g.results)
		return
	}
	whole := slices.Clone(g.tile.size)
	g.walk(axes[:g.k.Vector], func() {
		g.tile.size[g.k.Vector] = g.columnsOfPiece(whole)
		g.walk(axes[g.k.Vector:], g.results)
	})
}

// columnsOfPiece doubles those of a whole tile while the present piece, if it has fewer rows, leaves room for their sums.
func (g *generator) columnsOfPiece(whole []int) int {
	columns, piece := whole[g.k.Vector], g.piece[:g.k.Vector]
	if slices.Equal(piece, whole[:g.k.Vector]) {
		return columns
	}
	room := g.Registers * 3 / 4 / ir.Dims(piece...).Len() * g.Lanes
	for 2*columns <= room && columns < g.k.Axes[g.k.Vector].Span() {
		columns *= 2
	}
	return columns
}
