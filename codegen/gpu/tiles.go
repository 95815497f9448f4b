package gpu

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
)

// tiles writes a product that has the schedule of that name.
type tiles struct {
	part
	schedule *grid.Tiles
}

// corner is where a block's tile starts.
type corner struct {
	at    point   // along the stack
	first [2]word // row and column
}

func (t tiles) write() {
	s := t.schedule
	var c corner
	rest := t.block
	for _, side := range []int{1, 0} {
		var tile word
		rest, tile = t.divide(rest, t.ceilDiv(t.count(s.Sides[side].Axes, 1), s.Size[side]))
		c.first[side] = t.scale(tile, s.Size[side])
	}
	c.at = t.locate(t.origin(), s.Stack, 1, rest)

	w := t.newWarp()
	t.multiply(c, w)
	t.barrier() // the results take the place of the slabs
	w.storeSums()
	t.barrier()
	t.finish(c)
}

// slabLength returns the floats of both sides' slabs, the rows' first.
func (t tiles) slabLength() int { return t.schedule.SlabLength(0) + t.schedule.SlabLength(1) }

// multiply goes round a ring of slabs. While the warps work on one, the copies into the others are under way.
func (t tiles) multiply(c corner, w *warp) {
	s := t.schedule
	t.needShared(s.Slabs * t.slabLength())
	pieces, piece := t.pieces(c.at)
	first, stride, ahead := t.scale(piece, s.Depth), pieces*s.Depth, s.Slabs-1
	copiers := []copier{t.newCopier(c, 0), t.newCopier(c, 1)}
	fetch := func(slab, firstTerm word) {
		for _, copier := range copiers {
			copier.fetch(slab, firstTerm)
		}
		t.emit("cp.async.commit_group")
	}
	t.loop(word{}, constant(ahead), 1, func(i word) { fetch(t.scale(i, t.slabLength()), t.mulAdd(i, stride, first)) })

	full, free := t.copy(t.register(word{})), t.copy(t.register(constant(ahead*t.slabLength())))
	t.loop(first, t.count(s.Terms, 1), stride, func(term word) {
		t.emit("cp.async.wait_group %d", ahead-1)
		t.barrier()
		fetch(word{base: free}, term.shifted(ahead*stride))
		w.multiply(word{base: full})
		next := word{full, t.slabLength()}
		next = t.orZero(t.less(next, constant(s.Slabs*t.slabLength())), next)
		t.assign(always, free, full)
		t.assign(always, full, t.register(next))
	})
	t.emit("cp.async.wait_group 0")
}

// sumAt returns where in shared memory a slice's sum for a row and a column lies.
func (t tiles) sumAt(slice, row, column word) address {
	pitch, _ := t.schedule.Pitch(1, false)
	t.needShared(t.schedule.Slices * t.schedule.Size[0] * pitch)
	return t.shared(t.mulAdd(t.mulAdd(slice, t.schedule.Size[0], row), pitch, column))
}

// finish takes the sums from shared memory in the order of the results, so that the formula is written only
// a few times and its accesses are to neighbours.
func (t tiles) finish(c corner) {
	const mostTogether = 4
	s, finish := t.schedule, t.formulas().finish
	rows, columns := s.Sides[0].Axes, s.Sides[1].Axes
	across := s.Size[1] / s.Width
	down := t.Threads / across
	firstRow, own := t.divide(t.thread, constant(across))

	n := t.add(t.ceilDiv(c.first[1], s.Width), own)
	at, hasColumn := t.locate(c.at, columns, s.Width, n), t.within(n, t.count(columns, s.Width), across)
	height := t.min(t.mulAdd(c.first[0], -1, t.count(rows, 1)), constant(s.Size[0]))
	together := overlapping(finish, s.Width, min(s.Size[0]/down, mostTogether))
	t.loop(word{}, height, together*down, func(base word) {
		var runs []run
		for i := range together {
			row := t.add(base, firstRow).shifted(i * down)
			exists := t.both(hasColumn, t.less(row, height))
			sums := t.addSlices(exists, row, t.scale(own, s.Width))
			runs = append(runs, newRun(t.locate(at, rows, 1, t.add(c.first[0], row)), columns, s.Width, exists, sums))
		}
		t.apply(finish, runs...)
	})
}

// addSlices returns the whole sum for each point of a run.
func (t tiles) addSlices(exists guard, row, column word) [][]register {
	sums := make([][]register, t.schedule.Width)
	for slice := range t.schedule.Slices {
		for k, sum := range t.load(exists, t.sumAt(constant(slice), row, column), ir.Float, len(sums)) {
			if slice > 0 {
				sum = t.compute(narrow, "add.rn.f32", "%s, %s", sums[k][0], sum)
			}
			sums[k] = []register{sum}
		}
	}
	return sums
}
