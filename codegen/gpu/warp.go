package gpu

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
)

// warp is one's share of a tile, in the registers of its lanes as mma.sync lays them out.
// Lane 4g+t holds, of every eight rows or columns, the g'th, and of every four terms the t'th.
type warp struct {
	tiles
	lane, g, t word
	slice      word
	first      [2]word      // row and column, within the tile
	length     [2]int       // in rows and columns
	sums       [][]fragment // for each 16 rows and 8 columns: the columns 2t and 2t+1 of the rows g and g+8
}

// fragment is a lane's registers of a small matrix.
type fragment = []register

func (t tiles) newWarp() *warp {
	s, w := t.schedule, &warp{tiles: t}
	w.slice, w.lane = t.divide(t.thread, constant(grid.Warp))
	w.g, w.t = t.divide(w.lane, constant(4))
	for side := range w.first {
		var own word
		w.slice, own = t.divide(w.slice, constant(s.Warps[side]))
		w.length[side] = s.Size[side] / s.Warps[side]
		w.first[side] = t.scale(own, w.length[side])
	}
	zero := t.register(word{})
	w.sums = make([][]fragment, w.length[0]/grid.MinRows)
	for i := range w.sums {
		for range w.length[1] / grid.MinColumns {
			w.sums[i] = append(w.sums[i], fragment{t.copy(zero), t.copy(zero), t.copy(zero), t.copy(zero)})
		}
	}
	return w
}

// multiply adds the products of the warp's terms of a slab.
func (w *warp) multiply(slab word) {
	s, form := w.schedule, forms[w.precision]
	for term := 0; term < s.Depth; term += s.Slices * grid.WarpDepth {
		factor := func(side, row int) []fragment { return form.convert(w.writer, w.factors(slab, side, row, term)) }
		var columns [][]fragment
		for column := 0; column < w.length[1]; column += grid.MinColumns {
			columns = append(columns, factor(1, column))
		}
		for i, sums := range w.sums {
			upper, lower := factor(0, i*grid.MinRows), factor(0, i*grid.MinRows+grid.MinRows/2)
			for j, sum := range sums {
				form.multiply(w.writer, sum, upper, lower, columns[j])
			}
		}
	}
}

// factors loads 16 terms of eight rows of a side.
func (w *warp) factors(slab word, side, row, term int) (values fragment) {
	place := func(down, along word) address {
		at := w.inSlab(side, w.add(w.first[side], down).shifted(row), w.mulAdd(w.slice, grid.WarpDepth, along).shifted(term))
		return w.shared(w.add(slab, at))
	}
	if !w.schedule.Sides[side].AlongTerms {
		for k := 0; k < grid.WarpDepth; k += grid.Quad {
			values = append(values, w.load(always, place(w.g, w.t.shifted(k)), ir.Float, 1)...)
		}
		return values
	}
	// Four floats are a row of a matrix of halves, and each lane names one such row.
	quad, down := w.divide(w.lane, constant(8))
	from := place(down, w.scale(quad, grid.Quad))
	values = fragment{w.fresh(narrow), w.fresh(narrow), w.fresh(narrow), w.fresh(narrow)}
	w.emit("ldmatrix.sync.aligned.m8n8.x4.shared.b16 %s, %s", list(values...), from)
	return values
}

func (w *warp) storeSums() {
	row, column := w.add(w.first[0], w.g), w.mulAdd(w.t, 2, w.first[1])
	for i, sums := range w.sums {
		for j, sum := range sums {
			for half, pair := range slices.Collect(slices.Chunk(sum, 2)) {
				to := w.sumAt(w.slice, row.shifted(i*grid.MinRows+half*grid.MinRows/2), column.shifted(j*grid.MinColumns))
				w.store(always, to, ir.Float, pair...)
			}
		}
	}
}
