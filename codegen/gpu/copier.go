package gpu

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// copier is a thread's share in bringing the slabs of one side into shared memory. It has one term of each slab
// and several rows, so only that term's place must be found again for the next.
type copier struct {
	tiles
	side       grid.Side
	term       word   // within a slab, in runs of termWidth
	termWidth  int    // the side's width or 1
	rows       []word // their offsets in the factor
	places     []word // and in a slab
	isEmployed guard
}

func (t tiles) newCopier(corner corner, number int) copier {
	s := t.schedule
	c := copier{tiles: t, side: s.Sides[number], termWidth: 1}
	rowWidth := 1
	var row word    // the thread's first, in runs of rowWidth
	var threads int // that share a term
	if c.side.AlongTerms {
		c.termWidth = c.side.Width
		threads = t.Threads * c.termWidth / s.Depth
		row, c.term = t.divide(t.thread, constant(s.Depth/c.termWidth))
	} else {
		rowWidth = c.side.Width
		threads = t.Threads / s.Depth
		c.term, row = t.divide(t.thread, constant(threads))
	}
	runs := s.Size[number] / rowWidth
	c.isEmployed = t.within(row, constant(runs), threads)

	// Rows beyond the last repeat it, since nothing uses their results.
	first, last := t.ceilDiv(corner.first[number], rowWidth), t.count(c.side.Axes, rowWidth).shifted(-1)
	for i := 0; i < runs; i += threads {
		at := t.locate(corner.at, c.side.Axes, rowWidth, t.min(t.add(first, row).shifted(i), last))
		c.rows = append(c.rows, t.offset(c.side.Access, at))
		c.places = append(c.places, t.inSlab(number, t.scale(row.shifted(i), rowWidth), t.scale(c.term, c.termWidth)))
	}
	return c
}

// inSlab returns the place of one side's element.
func (t tiles) inSlab(side int, row, term word) word {
	s := t.schedule
	pitch, _ := s.Pitch(side, s.Sides[side].AlongTerms)
	start := side * s.SlabLength(0)
	if s.Sides[side].AlongTerms {
		return t.mulAdd(row, pitch, term).shifted(start)
	}
	return t.mulAdd(term, pitch, row).shifted(start)
}

// fetch starts to copy the slab that begins with a term. Terms beyond the last become zeros.
func (c copier) fetch(slab, firstTerm word) {
	terms := c.schedule.Terms
	n := c.add(c.ceilDiv(firstTerm, c.termWidth), c.term)
	exists := c.less(n, c.count(terms, c.termWidth))
	at := c.locate(c.origin(), terms, c.termWidth, c.orZero(exists, n))
	from := c.beyond(c.start(c.side.Operand), c.offset(plan.Access{Operand: c.side.Operand}, at), ir.Float)

	bytes, caches := c.side.Width*ir.Float.Size(), "ca"
	if c.side.Width == grid.Quad && !c.side.HasWindows {
		caches = "cg" // nothing reads it again, so the first-level cache is of no use
	}
	present := c.register(c.orZero(exists, constant(bytes)))
	for i, row := range c.rows {
		to, source := c.shared(c.add(slab, c.places[i])), c.beyond(from, row, ir.Float)
		c.emitIf(c.isEmployed, "cp.async.%s.shared.global %s, %s, %d, %s", caches, to, source, bytes, present)
	}
}
