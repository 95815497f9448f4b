package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file holds a skipper's loops and loads. It passes along an axis many times, and with few of the operands.

// vectors loads some elements along an axis on which they are contiguous. The lanes beyond them are zero.
func (s *skipper) vectors(a plan.Access, from spot, axis, count int) (vectors []vector.Value) {
	at := spot{at: slices.Clone(from.at)}
	for ; count > 0; count -= s.Lanes {
		lanes := min(s.Lanes, count)
		vectors = append(vectors, s.ZeroBeyond(s.Value(loadOf(ir.Float, s.direct(a, at), lanes)), lanes))
		at.at[axis] += s.Lanes
	}
	return vectors
}

func (s *skipper) storeVectors(at vector.Address, vectors []vector.Value) {
	for _, x := range vectors {
		s.Emit(vector.Instr{Op: vector.Store, Args: []vector.Value{x}, Address: at, Lanes: s.Lanes, Type: ir.Float})
		at.Offset += s.Lanes * ir.Float.Size()
	}
}

// moving writes some code in which only some operands follow the piece.
func (s *skipper) moving(operands []int, write func()) {
	all := s.k.Operands
	s.k.Operands = slices.Clone(all)
	for _, i := range ir.AxesExcept(len(all), operands...) {
		s.k.Operands[i].Strides = make([]int, len(s.k.Axes))
	}
	write()
	s.k.Operands = all
}

func (s *skipper) counterOf(axis int) int { return s.next + 1 + axis }

// counting writes code that moves over some length of an axis, or at 0 over all of the call's, and then moves back.
// The code is given a counter of that length.
func (s *skipper) counting(axis, length int, write func(counter int)) {
	s.Emit(vector.Instr{Op: vector.Count, Counter: s.counterOf(axis), Amount: length, Word: s.blockCount(axis)})
	write(s.counterOf(axis))
	if length > 0 {
		s.move(axis, -length)
	} else {
		s.rewind(axis)
	}
}

// repeat is counting with a body for each element.
func (s *skipper) repeat(axis, length int, body func()) {
	s.counting(axis, length, func(counter int) { s.loop(counter, axis, 1, body) })
}

func (s *skipper) rewind(axis int) {
	for pointer, operand := range s.k.Operands {
		s.advance(vector.AdvanceBy, pointer, -operand.Bytes(operand.Strides[axis]), s.blockCount(axis))
	}
}
