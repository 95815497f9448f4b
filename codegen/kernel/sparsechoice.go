package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file has each call of a sparse product decide whether to skip zeros.

// mostNonzero is the part of the input up to which skipping beats a tile, which needs no load for each multiplication.
const mostNonzero = 0.6

// callIfSuitable skips zeros only if a call has a whole panel, rows enough and zeros enough.
func (s *skipper) callIfSuitable() {
	body := s.call
	if s.IsTurned || !s.k.Sparsity.Has(plan.FinitePanel) {
		body = func() { s.ifNonzero(s.isPanelFinite(), s.call) }
	}
	leastRows := plan.LeastSparseRows / s.inner
	if s.IsTurned {
		leastRows = s.mostRows()
	}
	s.ifAsLong(s.Columns, s.piece[s.Columns], func() {
		s.ifAsLong(s.Rows[0], leastRows, func() { s.ifNonzero(s.hasManyZeros(), body) })
	})
}

// ifAsLong writes a body that runs if a call takes so much of an axis.
func (s *skipper) ifAsLong(i, least int, body func()) {
	axis := s.k.Axes[i]
	isAlways := least == 0 || axis.Symbol == ir.Static && (axis.Size-1)%axis.Span()+1 >= least
	if isAlways || !axis.IsOuter() {
		body()
		return
	}
	s.Emit(vector.Instr{Op: vector.Count, Counter: s.present, Word: s.blockCount(i)})
	s.ifAtLeast(s.present, least, body)
}

// ifNonzero writes a body that runs unless a condition, which is the same in all lanes, is zero.
func (s *skipper) ifNonzero(condition vector.Value, body func()) {
	s.MarkNonzero(s.present, condition)
	s.ifAtLeast(s.present, 1, body)
}

// ifAtLeast writes a body that runs if a counter has come so far. It leaves the pointers where they belong.
func (s *skipper) ifAtLeast(counter, least int, body func()) {
	s.catchUp()
	s.Emit(vector.Instr{Op: vector.If, Counter: counter, Amount: least})
	body()
	s.catchUp()
	s.Emit(vector.Instr{Op: vector.EndIf})
}

func (s *skipper) catchUp() {
	for pointer, bytes := range s.behind {
		s.advance(vector.Advance, pointer, bytes, vector.Word{})
	}
	clear(s.behind)
}

// hasManyZeros judges by the first contiguous run of the input.
func (s *skipper) hasManyZeros() vector.Value {
	axis := s.Depth
	if s.IsTransposed {
		axis = s.row
	}
	excess := s.start(s.Float(0)) // of elements that are not zero, over as many as there may be
	s.tile.size[axis] = s.machine.PanelWidth()
	s.moving([]int{s.input.Operand}, func() {
		s.walkAxis(axis, func() {
			counts := []vector.Value{s.Float(-mostNonzero * float64(s.piece[axis]) / float64(s.Lanes))}
			for _, x := range s.vectors(s.input, s.origin(), axis, s.piece[axis]) {
				counts = append(counts, s.Do(vector.IfEqual, x, s.Float(0), s.Float(0), s.Float(1)))
			}
			s.Update(excess, vector.Add, inPairs(counts, s.plus))
		})
	})
	s.tile.size[axis] = 1
	return s.Do(vector.IfLess, s.Across(excess, s.plus), s.Float(0), s.Float(1), s.Float(0))
}

// isPanelFinite judges by the total of all that the call reads of it.
func (s *skipper) isPanelFinite() vector.Value {
	axes := slices.DeleteFunc(ir.AxesExcept(len(s.k.Axes), s.k.Vector), func(axis int) bool { return s.stride(s.panel, axis) == 0 })
	totals := s.start(s.Float(0))
	s.moving([]int{s.panel.Operand}, func() {
		s.walk(axes, func() { s.Update(totals, vector.Add, inPairs(s.acrossPanel(s.panel), s.plus)) })
	})
	total := s.Across(totals, s.plus)
	return s.Do(vector.IfEqual, s.Do(vector.Sub, total, total), s.Float(0), s.Float(1), s.Float(0))
}

func (s *skipper) plus(x, y vector.Value) vector.Value { return s.Do(vector.Add, x, y) }
