package elaborate

import (
	"slices"

	"github.com/netc/netc/ir"
)

// This file brings scattered elements of vectors together, with a gather only where slices will not do.

func (p *pass) placesOf(ids []unitID) []place {
	places := make([]place, len(ids))
	for i, id := range ids {
		if places[i] = p.unit(id).place; places[i].vector == nil {
			panic(fault{}) // its level failed
		}
	}
	return places
}

// collect returns the vector of the elements at some places.
func (p *pass) collect(places []place) *ir.Node {
	pool, positions := p.pool(places)
	return p.take(pool, positions, len(places))
}

// pool joins what is needed of each vector, and returns where in the result each place lies.
func (p *pass) pool(places []place) (*ir.Node, []int) {
	const mostWaste = 4 // a stretch that is longer than this many times its useful elements is gathered
	var parts []*ir.Node
	positions, length := make([]int, len(places)), 0
	for _, together := range groupBy(ir.AxesExcept(len(places)), func(i int) *ir.Node { return places[i].vector }) {
		vector := places[together[0]].vector
		offsets := make([]int, len(together))
		for k, i := range together {
			offsets[k] = places[i].offset
		}
		low, count := slices.Min(offsets), slices.Max(offsets)-slices.Min(offsets)+1
		if count > mostWaste*len(offsets) {
			parts, count = append(parts, p.take(vector, offsets, len(offsets))), len(offsets)
			for k, i := range together {
				positions[i] = length + k
			}
		} else {
			parts = append(parts, p.sliced(vector, 0, run(low, ir.Dim{Size: count})))
			for k, i := range together {
				positions[i] = length + offsets[k] - low
			}
		}
		length += count
	}
	return p.joined(0, parts...), positions
}

// take returns the elements of a vector at some positions, as a tensor of the given sizes.
func (p *pass) take(vector *ir.Node, positions []int, sizes ...int) *ir.Node {
	indices, consecutive := make([]float64, len(positions)), true
	for i, position := range positions {
		indices[i], consecutive = float64(position), consecutive && position == positions[0]+i
	}
	if consecutive {
		return p.reshaped(p.sliced(vector, 0, run(positions[0], ir.Dim{Size: len(positions)})), ir.Dims(sizes...))
	}
	batched := vector.Shape.HasBatch()
	table := p.expand(p.table(ir.Int, ir.Dims(sizes...), indices), shapeOf(batched, ir.Dims(sizes...)))
	return p.g.Gather(vector, table, len(vector.Shape)-1, withBatch(ir.Select(len(sizes), -1), len(sizes), batched, batched))
}
