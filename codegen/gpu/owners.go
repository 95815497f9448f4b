package gpu

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// owners writes a scatter that has the schedule of that name. A block is one warp.
type owners struct {
	part
	schedule *grid.Owners
}

func (o owners) write() {
	s, f := o.schedule, o.formulas()
	columns, terms := o.count(s.Columns, 1), o.count(s.Terms, 1)
	row, across := o.divide(o.block, o.ceilDiv(columns, grid.Warp))
	column := o.mulAdd(across, grid.Warp, o.thread)
	at := o.locate(o.locate(o.origin(), s.Rows, 1, row), s.Columns, 1, column)
	hasColumn := o.within(column, columns, grid.Warp)

	// Each lane looks at the index of one term. A set of terms is then a word with a bit for each lane.
	o.loop(word{}, terms, grid.Warp, func(first word) {
		termOf := func(lane word, g guard, sums [][]register) run {
			return run{first: o.locate(at, s.Terms, 1, o.add(first, lane)), width: 1, guard: g, registers: sums}
		}
		exists := o.within(o.add(first, o.thread), terms, grid.Warp)
		index := word{base: o.loadRun(termOf(o.thread, exists, nil), plan.Access{Operand: o.Kernel.Stores[0].Via}, ir.Int)[0]}
		remainder := o.binary("and.b32", index, constant(o.Kernel.Axes[s.Rows[0]].Size-1))
		isOwn := o.both(exists, o.equal(remainder, at[s.Rows[0]]))

		o.drain(o.lanesWhere(isOwn), func(own word) (rest word) {
			leader := o.lowest(own)
			alike, sums := o.alike(leader, index, isOwn), make([][]register, 1)
			o.apply(f.start, run{width: 1, registers: sums})
			o.drain(alike, func(left word) word {
				var runs []run
				for range overlapping(f.term, 1, termsInFlight) {
					runs = append(runs, termOf(o.lowest(left), o.both(hasColumn, o.less(word{}, left)), sums))
					left = o.binary("and.b32", left, left.shifted(-1))
				}
				o.apply(f.term, runs...)
				return left
			})
			o.apply(f.finish, termOf(leader, hasColumn, sums))
			return o.binary("xor.b32", own, alike)
		})
	})
}

// alike returns the terms that add to the same element as a leader's. They are summed in registers,
// or a frequent index, such as that of padding, would wait for memory at every term.
func (o owners) alike(leader, index word, isOwn guard) word {
	if o.schedule.HasWindows {
		return o.lanesWhere(o.equal(o.thread, leader))
	}
	chosen := o.compute(narrow, "shfl.sync.idx.b32", "%s, %s, 31, -1", index.base, leader.base)
	return o.lanesWhere(o.both(isOwn, o.equal(index, word{base: chosen})))
}

// drain has some code take members from a set until none is left.
func (w *writer) drain(set word, take func(left word) (rest word)) {
	left := word{base: w.copy(set.base)}
	w.while(func() guard { return w.less(word{}, left) }, func() { w.assign(always, left.base, take(left).base) })
}

func (w *writer) lanesWhere(g guard) word {
	return word{base: w.compute(narrow, "vote.sync.ballot.b32", "%s, -1", g)}
}

func (w *writer) lowest(set word) word {
	return word{base: w.compute(narrow, "clz.b32", "%s", w.compute(narrow, "brev.b32", "%s", set.base))}
}
