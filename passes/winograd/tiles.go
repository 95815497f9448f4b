package winograd

import (
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// This file multiplies the tiles of a tensor by small constant matrices. Each element of a tile
// is an elementwise node of its own, so that fusion makes one kernel that holds the tile in registers.

// transformer builds the nodes of a shortened contraction.
type transformer struct{ simplify.Builder }

// line is the elements first + step·i of an axis, for i below length, cut into tiles that start pitch apart.
// With a dilation, it is so many interleaved phases, each of which is cut on its own.
type line struct {
	axis, first, step, length int
	tiles, pitch, dilation    int
	stride                    int        // of the window, if it slides over this line; or 1
	matrix                    mat.Matrix // from a tile to its points
	positions, varyingTiles   ir.Dim     // of the window, for their symbols
}

// run is some tiles of a line: from each of the first phases, count of them from the one numbered from.
type run struct{ from, count, phases int }

// block is a run of tiles along each line of a tensor. Its shape has an axis more for each line's phases.
type block struct {
	shape ir.Shape
	lines []line
	runs  []run
}

func newBlock(shape ir.Shape, lines []line, runs []run) block {
	for i, l := range lines {
		shape = append(l.withTiles(shape, runs[i].count), ir.Dim{Size: runs[i].phases})
	}
	return block{shape, lines, runs}
}

// atElement maps the block's tiles to one of their elements in the tensor.
func (b block) atElement(within []int) ir.Map {
	rank := len(b.shape) - len(b.lines)
	at := ir.Identity(len(b.shape))[:rank]
	for i, l := range b.lines {
		index, apart := &at[l.axis], l.step*l.dilation
		index.Offset = l.first + apart*(l.pitch*b.runs[i].from+within[i])
		index.Steps[l.axis] = apart * l.pitch
		index.Steps[rank+i] = l.step
	}
	return at
}

// atPoint maps the block's tiles to one of their points.
func (b block) atPoint(point []int) ir.Map {
	rank := len(b.shape) - len(b.lines)
	at := ir.Identity(len(b.shape))
	for i, l := range b.lines {
		index := &at[l.axis]
		index.Offset = l.dilation * b.runs[i].from
		index.Steps[l.axis] = l.dilation
		index.Steps[rank+i] = 1
		at[rank+i].Offset, at[rank+i].Steps[rank+i] = point[i], 0
	}
	return at
}

// toPoints takes the tiles of x to their points, which lie along a new last axis for each line.
// What a last tile reaches beyond its line is zero.
func (t transformer) toPoints(x *ir.Node, lines []line) *ir.Node {
	if lines == nil {
		return x
	}
	shape := x.Shape
	var counts []int
	var matrices []mat.Matrix
	var runs []run
	for _, l := range lines {
		points, width := l.matrix.Dims()
		x = t.withRoom(x, l, l.overhang(width))
		shape = l.withTiles(shape, l.tiles)
		runs = append(runs, run{0, l.tiles / l.dilation, l.dilation})
		counts = append(counts, points)
		matrices = append(matrices, l.matrix)
	}
	all := newBlock(shape, lines, runs)
	var parts []*ir.Node
	var places []ir.Map
	for _, point := range combin.Cartesian(counts) {
		part := t.combined(matrices, point, func(within []int) *ir.Node { return t.View(x, all.shape, all.atElement(within)) })
		if part.Op == ir.View { // which would be copied by a kernel of its own
			part = t.Graph.Apply(ir.Mul, part, t.Graph.Splat(part, 1))
		}
		parts = append(parts, part)
		places = append(places, all.atPoint(point))
	}
	return t.Graph.Place(slices.Concat(shape, ir.Dims(counts...)), 0, parts, places)
}

// fromPoints is the transpose of toPoints, for lines that are whole axes of shape.
func (t transformer) fromPoints(x *ir.Node, shape ir.Shape, lines []line) *ir.Node {
	var counts []int
	var matrices []mat.Matrix
	var pieces [][]piece
	whole := slices.Clone(shape)
	for i, l := range lines {
		if l.positions.Varies() {
			whole[l.axis] = l.varyingTiles.Times(l.pitch)
			l.length = whole[l.axis].Size
		}
		pieces = append(pieces, l.pieces())
		counts = append(counts, len(pieces[i]))
		matrices = append(matrices, l.matrix.T())
	}
	var parts []*ir.Node
	var places []ir.Map
	for _, chosen := range combin.Cartesian(counts) {
		within, runs := make([]int, len(lines)), make([]run, len(lines))
		for i := range lines {
			within[i], runs[i] = pieces[i][chosen[i]].within, pieces[i][chosen[i]].run
		}
		b := newBlock(shape, lines, runs)
		parts = append(parts, t.combined(matrices, within, func(point []int) *ir.Node { return t.View(x, b.shape, b.atPoint(point)) }))
		places = append(places, b.atElement(within))
	}
	return t.View(t.Graph.Place(whole, 0, parts, places), shape, ir.Identity(len(shape)))
}

// piece is the same element of each tile in a run.
type piece struct {
	within int
	run
}

// pieces covers a line whose tiles do not overlap, and nothing beyond it.
func (l line) pieces() (pieces []piece) {
	_, width := l.matrix.Dims()
	shortest, longer := l.length/l.dilation, l.length%l.dilation // some phases have one element more
	for within := range min(width, shortest) {
		pieces = append(pieces, piece{within, run{0, ints.CeilDiv(shortest-within, width), l.dilation}})
	}
	if longer > 0 {
		pieces = append(pieces, piece{shortest % width, run{shortest / width, 1, longer}})
	}
	return pieces
}

// withRoom returns x with zeros for some elements beyond a line. The few that a stride leaves over stay, as they are mostly padding.
func (t transformer) withRoom(x *ir.Node, l line, beyond int) *ir.Node {
	switch {
	case l.stride > 1 && !l.positions.Varies():
		beyond -= x.Shape[l.axis].Size - l.end().Size
	case l.stride == 1 && beyond > 0:
		reached := slices.Clone(x.Shape)
		reached[l.axis] = l.end()
		x = t.View(x, reached, ir.Identity(len(reached)))
	}
	if beyond <= 0 {
		return x
	}
	return t.extended(x, l.axis, beyond)
}

// extended adds zeros at the end of an axis, to those that x has already.
func (t transformer) extended(x *ir.Node, axis, zeros int) *ir.Node {
	shape := slices.Clone(x.Shape)
	shape[axis] = shape[axis].Plus(zeros)
	if x.Op == ir.Place && x.Value == 0 && x.IsPadding() {
		return t.Graph.Place(shape, 0, x.Args, x.Maps)
	}
	return t.Graph.Place(shape, 0, []*ir.Node{x}, []ir.Map{ir.Identity(len(shape))})
}
