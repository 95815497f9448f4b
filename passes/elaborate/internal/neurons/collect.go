package neurons

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// This file brings scattered elements of vectors together, with a gather only where slices will not do.

func (g *Graph) cellsOf(ids []ID) []ir.Cell {
	cells := make([]ir.Cell, len(ids))
	for i, id := range ids {
		cells[i] = g.unit(id).Cell
		if cells[i].Vector == nil {
			panic(fault.Reported) // its level failed
		}
	}
	return cells
}

// collect returns the vector of the elements in some cells.
func (g *Graph) collect(cells []ir.Cell) *ir.Node {
	pool, positions := g.pool(cells)
	return g.build.Take(pool, positions, ir.Dims(len(cells)))
}

// pool joins what is needed of each vector, and returns where in the result each cell lies.
func (g *Graph) pool(cells []ir.Cell) (*ir.Node, []int) {
	const mostWaste = 4 // a stretch that is longer than this many times its useful elements is gathered
	var parts []*ir.Node
	positions, length := make([]int, len(cells)), 0
	for _, together := range groupBy(ir.AllAxes(len(cells)), func(i int) *ir.Node { return cells[i].Vector }) {
		vector := cells[together[0]].Vector
		offsets := make([]int, len(together))
		for k, i := range together {
			offsets[k] = cells[i].Offset
		}
		low, count := slices.Min(offsets), slices.Max(offsets)-slices.Min(offsets)+1
		if count > mostWaste*len(offsets) {
			parts = append(parts, g.build.Take(vector, offsets, ir.Dims(len(offsets))))
			count = len(offsets)
			for k, i := range together {
				positions[i] = length + k
			}
		} else {
			parts = append(parts, g.build.Slice(vector, 0, shapes.Run(low, ir.Dim{Size: count})))
			for k, i := range together {
				positions[i] = length + offsets[k] - low
			}
		}
		length += count
	}
	return g.build.Concat(0, parts...), positions
}
