package ptx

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
	s, add := o.schedule, o.formulas().finish
	columns, terms := o.count(s.Columns, 1), o.count(s.Terms, 1)
	row, across := o.divide(o.block, o.ceilDiv(columns, grid.Warp))
	column := o.mulAdd(across, grid.Warp, o.thread)
	at := o.locate(o.locate(o.origin(), s.Rows, 1, row), s.Columns, 1, column)
	hasColumn := o.within(column, columns, grid.Warp)

	o.loop(word{}, terms, grid.Warp, func(first word) {
		own := o.ownTerms(at, o.add(first, o.thread), terms)
		o.while(func() guard { return o.less(word{}, word{base: own}) }, func() {
			lowest := o.compute(narrow, "clz.b32", "%s", o.compute(narrow, "brev.b32", "%s", own))
			o.apply(add, run{first: o.locate(at, s.Terms, 1, o.add(first, word{base: lowest})), width: 1, guard: hasColumn})
			o.emit("and.b32 %s, %[1]s, %s", own, o.register(word{own, -1}))
		})
	})
}

// ownTerms has each lane look at the index of one term, and returns a bit for each that the warp owns.
func (o owners) ownTerms(at point, term, terms word) register {
	s := o.schedule
	exists := o.within(term, terms, grid.Warp)
	r := run{first: o.locate(at, s.Terms, 1, term), width: 1, guard: exists}
	index := o.loadRun(r, plan.Access{Operand: o.Kernel.Stores[0].Via}, ir.Int)[0]
	remainder := o.binary("and.b32", word{base: index}, constant(o.Kernel.Axes[s.Rows[0]].Size-1))
	return o.compute(narrow, "vote.sync.ballot.b32", "%s, -1", o.both(exists, o.equal(remainder, at[s.Rows[0]])))
}
