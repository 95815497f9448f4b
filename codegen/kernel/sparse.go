package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file gives a product a second way to its sums, for calls whose input has many zeros. A run of the panel stays
// in the first-level cache while each of a group of rows visits the terms of that run that are not zero.

// skipper writes the second way. It has a copy of the kernel, with further operands.
type skipper struct {
	*generator
	plan.RowProduct
	input, panel plan.Access
	row          int // the innermost of the Rows
	inner        int // the rows in each element of the outermost

	sums, marks int   // operands with an entry for each row of a group
	ahead       []int // the operand that fetches the next run of the panel, if that is cold

	present, next int // counters of marks; each axis has one more after these
}

// skipZeros writes code that does the whole call and returns, if that is faster than the tiles.
func (g *generator) skipZeros() {
	keepsOrder := g.tile.ways == 1 && g.tile.streamed < 0
	if g.k.Sparsity == plan.Dense || !g.HasMarks || !keepsOrder {
		return
	}
	p, ok := g.k.AsRowProduct()
	if ok && g.k.Sparsity.Has(plan.SparseInput) {
		newSkipper(*g, p).callIfSuitable()
	}
	if ok && g.k.Sparsity.Has(plan.SparsePanel) {
		newSkipper(*g, p.Turned()).callIfSuitable()
	}
}

func newSkipper(g generator, p plan.RowProduct) *skipper {
	k := new(*g.k)
	k.Operands = slices.Clone(k.Operands)
	s := &skipper{
		generator: &g, RowProduct: p, input: k.Exprs[p.Input].Access, panel: k.Exprs[p.Panel].Access,
		row: p.Rows[len(p.Rows)-1], inner: 1, present: len(k.Axes), next: len(k.Axes) + 1,
	}
	s.k = k
	k.Vector = p.Columns
	s.behind = make([]int, len(k.Operands))
	s.tile.size = slices.Repeat([]int{1}, len(k.Axes))
	s.piece = slices.Clone(s.tile.size)
	s.piece[s.Columns] = k.Axes[s.Columns].Span()
	for _, axis := range p.Rows[1:] {
		s.inner *= k.Axes[axis].Size
	}
	s.sums = s.local(s.piece[s.Columns])
	s.marks = s.local(1)
	return s
}

// local adds an operand with some elements for each row of a group.
func (s *skipper) local(elements int) int {
	operand := plan.Operand{Type: ir.Float, Layout: plan.Layout{Strides: make([]int, len(s.k.Axes))}}
	operand.Strides[s.k.Vector] = 1
	pointer := s.Local(operand.Bytes(s.mostRows() * elements))
	for _, axis := range slices.Backward(s.Rows) {
		operand.Strides[axis] = elements
		elements *= s.k.Axes[axis].Size
	}
	s.attach(pointer, operand)
	return pointer
}

func (s *skipper) mostRows() int {
	if s.IsTurned {
		return s.k.Axes[s.row].Span()
	}
	return plan.MostSparseRows
}

// attach makes an operand of a new pointer. Any between are another skipper's, and stand still.
func (s *skipper) attach(pointer int, operand plan.Operand) {
	for len(s.k.Operands) <= pointer {
		s.k.Operands = append(s.k.Operands, plan.Operand{Layout: plan.Layout{Strides: make([]int, len(s.k.Axes))}})
		s.behind = append(s.behind, 0)
	}
	s.k.Operands[pointer] = operand
}

func (s *skipper) stride(a plan.Access, axis int) int { return s.k.Operands[a.Operand].Strides[axis] }

// call computes all the call's results, and returns.
func (s *skipper) call() {
	s.startFetching()
	s.tile.size[s.Depth] = vector.MostMarks
	s.walk(ir.AxesExcept(min(s.Rows[0], s.Columns)), s.groups)
	s.Emit(vector.Instr{Op: vector.Return})
	clear(s.behind)
}

// startFetching suits the kernel's prefetches to this order. Rows jump about in a run of the panel, so they fetch
// the next run between them. What follows the sums is all read at the end, so the sums fetch all of it.
func (s *skipper) startFetching() {
	isOfWeights := func(t stream) bool { return s.k.Operands[t.pointer].Panel.Width > 0 }
	if slices.ContainsFunc(s.streams, isOfWeights) {
		ahead := s.k.Operands[s.panel.Operand]
		s.ahead = []int{s.Pointer(s.panel.Operand)}
		s.enter(s.ahead[0], ahead)
		ahead.Strides = slices.Clone(ahead.Strides)
		ahead.Strides[s.row] = ahead.Strides[s.Depth]
		s.attach(s.ahead[0], ahead)
		s.behind[s.ahead[0]] = ahead.Bytes(vector.MostMarks * ahead.Strides[s.Depth])
	}
	s.streams = slices.DeleteFunc(slices.Clone(s.streams), isOfWeights)
	for _, l := range s.lookaheads {
		late := &s.k.Operands[l.operand]
		late.Strides = make([]int, len(s.k.Axes))
		s.streams = append(s.streams, stream{pointer: l.operand, rate: float64(late.Bytes(s.Lanes)) / float64(s.k.Axes[s.Depth].Span())})
	}
	s.lookaheads = nil
}

// groups cuts the rows into equal groups. Where their number is known only at run time, the plan has done so.
func (s *skipper) groups() {
	axis := s.Rows[0]
	rows := s.k.Axes[axis]
	switch {
	case s.IsTurned:
		s.group(rows.Span())
		return
	case rows.Symbol != ir.Static:
		s.group(0)
		return
	}
	most := plan.MostSparseRows / s.inner
	if s.IsTransposed {
		most = min(most, s.Lanes*s.Registers/2) // whose marks stay in registers
	}
	s.tile.size[axis] = ints.CeilDiv(rows.Span(), ints.CeilDiv(rows.Span(), most))
	ownOperands := append([]int{s.sums, s.marks}, s.ahead...) // which start again with each group
	all := s.k.Operands
	s.moving(ir.AxesExcept(len(all), ownOperands...), func() {
		between := s.k.Operands
		s.walkAxis(axis, func() {
			length := s.piece[axis]
			s.k.Operands = all
			s.group(length)
			s.k.Operands = between
			s.piece[axis] = length
		})
	})
}

// group computes the results for some length of the outermost of the Rows, or at 0 for the call's.
func (s *skipper) group(length int) {
	rows := length * s.inner
	s.moving([]int{s.sums}, func() {
		s.repeat(s.row, rows, func() { s.storeSums(slices.Repeat([]vector.Value{s.Float(0)}, len(s.columns()))) })
	})
	s.moving(append([]int{s.input.Operand, s.panel.Operand, s.sums, s.marks}, s.ahead...), func() {
		summed := s.axes(true)
		s.walk(summed[:len(summed)-1], func() {
			if s.IsTransposed {
				s.transposedRuns(rows)
			} else {
				s.walkAxis(s.Depth, func() { s.run(rows) })
			}
		})
	})
	if s.IsTurned {
		s.finishTurned()
	} else {
		s.repeat(s.Rows[0], length, func() { s.finishRows(s.Rows[1:]) })
	}
}

func (s *skipper) finishRows(axes []int) {
	if len(axes) > 0 {
		s.repeat(axes[0], s.k.Axes[axes[0]].Size, func() { s.finishRows(axes[1:]) })
		return
	}
	s.finishSums(s.columns(), s.loadSums())
}

func (s *skipper) finishSums(spots []spot, values []vector.Value) {
	var all []accumulators
	for _, sum := range values {
		sums := make(accumulators, len(s.k.Exprs))
		sums[slices.IndexFunc(s.k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Sum })] = []vector.Value{sum}
		all = append(all, sums)
	}
	s.finishAll(spots, all)
}

// run adds the piece of the depth to the sums of some rows. No branch predictor can tell where the loop over
// a row's marks ends, so those of the next row are found before it starts.
func (s *skipper) run(rows int) {
	s.markRow(0)
	s.repeat(s.row, rows, func() {
		s.loop(s.counterOf(s.row), s.row, 1, func() { // all but the last row, which the outer loop has taken
			s.Emit(vector.Instr{Op: vector.CopyMarks, Counter: s.present, Amount: s.next})
			s.markRow(1)
			s.addMarked(s.present)
		})
		s.addMarked(s.next)
	})
}

// markRow puts the marks of a row in the counter next.
func (s *skipper) markRow(row int) {
	at := s.origin()
	at.at[s.row] = row
	if s.IsTransposed {
		s.Emit(vector.Instr{Op: vector.LoadMarks, Counter: s.next, Address: s.address(s.marks, at)})
	} else {
		s.MarkNonzero(s.next, s.vectors(s.input, at, s.Depth, s.piece[s.Depth])...)
	}
}

// addMarked adds to the sums of a row the terms that a counter marks.
func (s *skipper) addMarked(counter int) {
	sums := s.loadSums()
	for i, sum := range sums {
		sums[i] = s.start(sum)
	}
	s.prefetch(len(sums) * s.piece[s.Depth])
	for _, ahead := range s.ahead {
		s.fetchLines(s.address(ahead, s.origin()), s.k.Operands[ahead].Bytes(s.piece[s.k.Vector]))
	}
	marked := func(a plan.Access, at spot) vector.Value {
		step := s.k.Operands[a.Operand].Bytes(s.stride(a, s.Depth))
		return s.Value(loadOf(ir.Float, s.direct(a, at).AtMark(step), at.lanes))
	}
	s.ForMarks(counter, func() {
		x := marked(s.input, s.origin())
		for i, at := range s.columns() {
			s.Update(sums[i], vector.Add, s.Do(vector.Mul, x, marked(s.panel, at)))
		}
	})
	s.storeSums(sums)
}

func (s *skipper) columns() []spot { return s.spots(s.origin(), []int{s.k.Vector}) }

func (s *skipper) loadSums() []vector.Value { return s.acrossPanel(plan.Access{Operand: s.sums}) }

func (s *skipper) storeSums(sums []vector.Value) { s.storeVectors(s.address(s.sums, s.origin()), sums) }

func (s *skipper) acrossPanel(a plan.Access) []vector.Value {
	return s.vectors(a, s.origin(), s.k.Vector, s.piece[s.k.Vector])
}
