package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// loadOf returns a Load of elements of a type.
func loadOf(t ir.Type, at vector.Address, lanes int) vector.Instr {
	switch {
	case t == ir.Bool:
		t = ir.Float
	case t.IsNarrowFloat() && t.Size() == 1:
		t = ir.Uint8
	case t.IsNarrowFloat():
		t = ir.Uint16
	case t.IsWord():
		t = ir.Int
	}
	return vector.Instr{Op: vector.Load, Address: at, Lanes: lanes, Type: t}
}

// laneStride returns the distance between an operand's elements in neighbouring lanes.
func (p point) laneStride(operand int) int {
	if p.lanes == 1 {
		return 0
	}
	return p.k.Operands[operand].Strides[p.k.Vector]
}

func (p point) index(e plan.Expr) vector.Value {
	address := p.address(e.Operand, p.spot)
	address.Offset += p.k.Operands[e.Operand].Bytes(int(e.Value))
	first := p.Value(vector.Instr{Op: vector.Position, Address: address})
	if stride := p.laneStride(e.Operand); stride != 0 {
		return p.Do(vector.IntAdd, first, p.Ramp(stride))
	}
	return first
}

func (p point) load(access plan.Access, t ir.Type) vector.Value {
	in := loadOf(t, p.indirect(access, p.spot), p.lanes)
	switch stride := p.laneStride(access.Operand); {
	case access.Scale != 0 && p.laneStride(access.Via) != 0:
		if t.IsNarrow() {
			return p.loadLanes(access, t)
		}
		offsets := p.load(plan.Access{Operand: access.Via}, ir.Int)
		isShortTable := access.Scale == 1 && 0 < access.Choices && access.Choices <= plan.ShortTable*p.Lanes
		if p.Permutes && stride == 0 && isShortTable {
			return p.Pick(p.loadTable(access, t), offsets)
		}
		if access.Scale != 1 {
			offsets = p.Do(vector.IntMul, offsets, p.Int(int32(access.Scale)))
		}
		if stride != 0 {
			offsets = p.Do(vector.IntAdd, offsets, p.Ramp(stride))
		}
		in.Op = vector.Gather
		in.Args = []vector.Value{offsets}
		in.Address = p.direct(access, p.spot)
	case stride == 0:
		in.Lanes = 1
	case stride == 1:
	case access.Scale == 0 && p.tile.transposed >= 0 && p.k.Operands[access.Operand].Strides[p.tile.transposed] == 1:
		return p.loadTransposed(access, t)
	case stride == 2 && access.Scale == 0:
		return p.loadAlternate(in)
	case t.IsNarrow():
		return p.loadLanes(access, t)
	default:
		in.Op = vector.Gather
		in.Args = []vector.Value{p.Ramp(stride)}
	}
	return p.Value(in)
}

// loadTable reads all the elements that an access chooses among.
func (p point) loadTable(access plan.Access, t ir.Type) (table []vector.Value) {
	for first := 0; first < access.Choices; first += p.Lanes {
		at := p.direct(access, p.spot)
		at.Offset += p.k.Operands[access.Operand].Bytes(first)
		table = append(table, p.Value(loadOf(t, at, min(p.Lanes, access.Choices-first))))
	}
	return table
}

// loadLanes reads each element by itself, since a gather of narrow ones would reach beyond them.
func (p point) loadLanes(access plan.Access, t ir.Type) vector.Value {
	elements, s := make([]vector.Value, p.Lanes), spot{at: slices.Clone(p.at)}
	for lane := range elements {
		s.at[p.k.Vector] = p.at[p.k.Vector] + min(lane, p.lanes-1)
		elements[lane] = p.Value(loadOf(t, p.indirect(access, s), 1))
	}
	return p.FromLanes(elements)
}

// loadAlternate reads every other element, and nothing after the last of them.
func (p point) loadAlternate(in vector.Instr) vector.Value {
	reach := 2*in.Lanes - 1
	in.Lanes = min(reach, p.Lanes)
	low := p.Value(in)
	if reach <= p.Lanes {
		return p.EvenLanes(low, low)
	}
	in.Lanes = reach - p.Lanes
	in.Address.Offset += p.k.Operands[in.Address.Pointer].Bytes(p.Lanes)
	return p.EvenLanes(low, p.Value(in))
}

// loadTransposed reads the piece along its other axis. The builder shares the work among the piece's spots.
func (p point) loadTransposed(access plan.Access, t ir.Type) vector.Value {
	across := p.tile.transposed
	rows, row := make([]vector.Value, p.Lanes), spot{at: slices.Clone(p.at)}
	row.at[across] = 0
	for lane := range rows {
		row.at[p.k.Vector] = p.at[p.k.Vector] + min(lane, p.lanes-1)
		rows[lane] = p.Value(loadOf(t, p.direct(access, row), p.piece[across]))
	}
	return p.Transpose(rows)[p.at[across]]
}
