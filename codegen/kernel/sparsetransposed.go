package kernel

import (
	"math"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/passes/plan"
)

// This file serves the gradients of weights, whose factors are contiguous along their rows and not along the sum.

// transposedRuns takes whole runs of the depth, and then all that is left in one.
func (s *skipper) transposedRuns(rows int) {
	depth, length := s.k.Axes[s.Depth], 0
	if !depth.IsOuter() {
		length = depth.Size
	}
	s.counting(s.Depth, length, func(left int) {
		s.loop(left, s.Depth, vector.MostMarks, func() {
			s.Emit(vector.Instr{Op: vector.Count, Counter: s.present, Amount: vector.MostMarks})
			s.transposedRun(s.present, rows)
			s.move(s.Depth, -vector.MostMarks) // the loop moves on
		})
		if length == 0 || length%vector.MostMarks != 0 {
			s.ifAtLeast(left, 1, func() { s.transposedRun(left, rows) })
		}
	})
}

// transposedRun moves past the terms that a counter holds. It finds their marks with a row in each lane,
// by shifting them in from the top, so they are the last terms of a whole run.
func (s *skipper) transposedRun(terms, rows int) {
	marks := make([]vector.Value, ints.CeilDiv(rows, s.Lanes))
	for i := range marks {
		marks[i] = s.start(s.Int(0))
	}
	s.loop(terms, s.Depth, 1, func() {
		for i, x := range s.vectors(s.input, s.origin(), s.row, rows) {
			mark := s.Do(vector.IfEqual, x, s.Float(0), s.Float(0), s.Int(math.MinInt32))
			s.Reset(marks[i], s.Do(vector.Xor, s.Shift(vector.ShiftRight, marks[i], 1), mark))
		}
	})
	s.storeVectors(s.address(s.marks, s.origin()), marks)
	s.piece[s.Depth] = vector.MostMarks
	s.move(s.Depth, -vector.MostMarks)
	s.run(rows)
	s.move(s.Depth, vector.MostMarks)
}

// finishTurned turns the sums back, a square at a time, since the results lie along the rows.
func (s *skipper) finishTurned() {
	inSquares := func(axis int, body func()) {
		s.counting(axis, s.k.Axes[axis].Span(), func(counter int) { s.loop(counter, axis, s.Lanes, body) })
	}
	s.k.Vector = s.row
	inSquares(s.Columns, func() {
		inSquares(s.row, func() {
			var square []vector.Value
			for at := s.origin(); at.at[s.row] < s.Lanes; at.at[s.row]++ {
				square = append(square, s.vectors(plan.Access{Operand: s.sums}, at, s.Columns, s.Lanes)...)
			}
			s.finishSums(s.spots(s.origin(), []int{s.Columns, s.row}), s.Transpose(square))
		})
	})
	s.k.Vector = s.Columns
	s.piece[s.Columns] = s.k.Axes[s.Columns].Span()
}
