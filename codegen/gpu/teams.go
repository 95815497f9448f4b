package gpu

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
)

// teams writes a part that has the schedule of that name.
type teams struct {
	part
	schedule *grid.Teams
}

// perBlock returns how many teams a block has.
func (t teams) perBlock() int { return t.Threads / t.schedule.Size }

// place returns a thread's team in its block, and its number in the team.
func (t teams) place() (team, member word) {
	switch s := t.schedule; {
	case s.Size == 1:
		return t.thread, word{}
	case s.AlongTerms:
		return t.divide(t.thread, constant(s.Size))
	}
	member, team = t.divide(t.thread, constant(t.perBlock()))
	return team, member
}

// write has all the threads of a block take the same way through every loop, so that any may hold a barrier.
func (t teams) write() {
	s, f := t.schedule, t.formulas()
	width, _ := s.Widths()
	count, origin := t.count(s.Results, width), t.locate(t.origin(), t.Block, 1, t.block)
	team, member := t.place()
	round := func(first word) {
		n := t.add(first, team)
		at, exists := t.locate(origin, s.Results, width, n), t.within(n, count, t.perBlock())
		sums := t.sum(f, at, exists, member)
		t.when(t.both(exists, t.equal(member, word{})), func() {
			t.gather(f.combine, sums)
			t.apply(f.finish, newRun(at, s.Results, width, always, sums))
		})
		if t.IsChained && t.warpsOfTeam() > 1 {
			t.barrier() // before shared memory is used again
		}
	}
	if t.IsChained {
		t.toAndFro(count, t.perBlock(), round)
	} else {
		round(t.scale(t.block, t.perBlock()))
	}
}

// toAndFro is a loop from 0. In a recurrence a product runs backwards on every other step of time,
// so that it starts on the weights that the step before has left in the first-level cache.
func (t teams) toAndFro(count word, step int, body func(i word)) {
	if t.Time == nil || !t.Kernel.IsProduct() || !count.isConstant() || count.plus <= step {
		t.loop(word{}, count, step, body)
		return
	}
	last := constant(ints.RoundUp(count.plus, step) - step)
	isOdd := t.binary("and.b32", t.time, constant(1))
	direction := t.mulAdd(isOdd, -2, constant(1))
	t.loop(word{}, count, step, func(i word) { body(t.add(t.mul(isOdd, last), t.mul(direction, i))) })
}

// sum returns the sums of each of a thread's results, over the members of its team in its warp.
// Those of the other warps are then in shared memory.
func (t teams) sum(f formulas, at point, exists guard, member word) [][]register {
	s := t.schedule
	if t.Reductions() == nil {
		return nil
	}
	sums := make([][]register, s.Width)
	t.apply(f.start, run{first: at, width: s.Width, registers: sums})
	t.takeTerms(f.term, at, exists, member, sums)
	if s.AlongTerms {
		for _, other := range sums[1:] {
			t.takeIn(f.combine, sums[0], other)
		}
		sums = sums[:1]
	}
	nearest, farthest := t.spread()
	for distance := nearest; distance < min(farthest, grid.Warp); distance *= 2 {
		for _, own := range sums {
			var other []register
			for _, sum := range own {
				other = append(other, t.compute(narrow, "shfl.sync.bfly.b32", "%s, %d, 31, -1", sum, distance))
			}
			t.takeIn(f.combine, own, other)
		}
	}
	if t.warpsOfTeam() > 1 {
		all := slices.Concat(sums...)
		t.needShared(len(all) * t.Threads)
		for i, sum := range all {
			t.store(always, t.shared(t.thread.shifted(i*t.Threads)), ir.Float, sum)
		}
		t.barrier()
	}
	return sums
}

func (t teams) takeTerms(term *vector.Func, at point, exists guard, member word, sums [][]register) {
	s := t.schedule
	_, width := s.Widths()
	along := s.Results
	if s.AlongTerms {
		along = s.Terms
	}
	pieces, piece := t.pieces(at)
	first, stride := t.mulAdd(piece, s.Size, member), pieces*s.Size
	count := t.count(s.Terms, width)
	together := t.termsTogether(term, ints.CeilDiv(grid.ShapeOf(t.Kernel, s.Terms).Len()/width, stride))
	t.toAndFro(count, together*stride, func(base word) {
		var runs []run
		for i := range together {
			n := t.add(base, first).shifted(i * stride)
			point, isTerm := t.solve(t.locate(at, s.Terms, width, n))
			isTerm = t.both(isTerm, t.within(n, count, together*stride))
			runs = append(runs, newRun(point, along, s.Width, t.both(exists, isTerm), sums))
		}
		t.apply(term, runs...)
	})
}

// termsTogether returns how many of a thread's terms each turn of its loop takes. A small window needs no loop,
// and then its taps are constants.
func (t teams) termsTogether(term *vector.Func, terms int) int {
	const smallWindow = 9
	if terms <= smallWindow && t.schedule.Size == 1 {
		return terms
	}
	return overlapping(term, t.schedule.Width, min(termsInFlight, terms))
}

// solve completes a point, and returns whether there is one.
func (t teams) solve(at point) (point, guard) {
	exists := always
	for _, solved := range t.Solved {
		index, rest := t.divide(t.evaluate(solved.From, at), constant(solved.Step))
		at[solved.Axis] = index
		exists = t.both(exists, t.both(t.equal(rest, word{}), t.less(index, t.size(t.Kernel.Axes[solved.Axis].Dim))))
	}
	return at, exists
}

// spread returns how many threads apart the neighbours in a team are, and how far the team reaches.
func (t teams) spread() (nearest, farthest int) {
	if t.schedule.AlongTerms {
		return 1, t.schedule.Size
	}
	return t.perBlock(), t.Threads
}

func (t teams) warpsOfTeam() int {
	nearest, farthest := t.spread()
	return max(farthest/max(nearest, grid.Warp), 1)
}

// gather has the first member of a team take in the sums of its other warps.
func (t teams) gather(combine *vector.Func, sums [][]register) {
	_, farthest := t.spread()
	apart := farthest / t.warpsOfTeam()
	for warp := 1; warp < t.warpsOfTeam(); warp++ {
		from := t.thread.shifted(warp * apart)
		for _, own := range sums {
			var other []register
			for range own {
				other = append(other, t.load(always, t.shared(from), ir.Float, 1)...)
				from = from.shifted(t.Threads)
			}
			t.takeIn(combine, own, other)
		}
	}
}

func (t teams) takeIn(combine *vector.Func, own, other []register) {
	t.apply(combine, run{width: 1, registers: [][]register{slices.Concat(own, other)}})
}
