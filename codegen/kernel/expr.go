package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// point evaluates a kernel's expressions at one spot. A Bool is the float 0 or 1.
type point struct {
	*generator
	spot
	values []vector.Value
}

const unknown vector.Value = -1

func (g *generator) point(s spot) point {
	return point{g, s, slices.Repeat([]vector.Value{unknown}, len(g.k.Exprs))}
}

var functions = map[ir.Op]func(*vector.Builder, vector.Value) vector.Value{
	ir.Neg: (*vector.Builder).Neg, ir.Abs: (*vector.Builder).Abs, ir.Sign: (*vector.Builder).Sign,
	ir.Exp: (*vector.Builder).Exp, ir.Log: (*vector.Builder).Log, ir.Tanh: (*vector.Builder).Tanh,
	ir.Sigmoid: (*vector.Builder).Sigmoid, ir.Softplus: (*vector.Builder).Softplus, ir.Erf: (*vector.Builder).Erf,
	ir.Sqrt: (*vector.Builder).Sqrt, ir.Sin: (*vector.Builder).Sin, ir.Cos: (*vector.Builder).Cos,
}

var (
	floatOps = map[ir.Op]vector.Op{
		ir.Add: vector.Add, ir.Sub: vector.Sub, ir.Mul: vector.Mul, ir.Div: vector.Div, ir.Max: vector.Max, ir.Min: vector.Min,
		ir.Floor: vector.Floor,
		ir.Less:  vector.IfLess, ir.LessEqual: vector.IfLessEqual, ir.Equal: vector.IfEqual,
	}
	intOps = map[ir.Op]vector.Op{
		ir.Add: vector.IntAdd, ir.Sub: vector.IntSub, ir.Mul: vector.IntMul, ir.Xor: vector.Xor,
		ir.Less: vector.IfIntLess, ir.Equal: vector.IfIntEqual,
	}
)

func (p point) value(expr int) vector.Value {
	if p.values[expr] == unknown {
		p.values[expr] = p.evaluate(expr)
	}
	return p.values[expr]
}

func (p point) evaluate(expr int) vector.Value {
	e := p.k.Exprs[expr]
	switch {
	case e.Op == ir.Const && e.Type == ir.Int:
		return p.Int(int32(e.Value))
	case e.Op == ir.Const:
		return p.Float(e.Value)
	case e.Op == ir.Read:
		return p.load(e.Access, e.Type == ir.Int)
	case e.Op == ir.Index:
		return p.index(e)
	case e.Op == ir.Cast:
		return p.cast(e.Args[0], e.Type)
	case e.Op.IsComparison():
		return p.choose(expr, p.Float(1), p.Float(0))
	case e.Op == ir.Where:
		return p.choose(e.Args[0], p.value(e.Args[1]), p.value(e.Args[2]))
	case e.Op == ir.ShiftRight:
		return p.Shift(vector.ShiftRight, p.value(e.Args[0]), int(p.k.Exprs[e.Args[1]].Value))
	case functions[e.Op] != nil:
		return functions[e.Op](p.Builder, p.value(e.Args[0]))
	}
	args := make([]vector.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.value(arg)
	}
	switch {
	case e.Type == ir.Int:
		return p.Do(intOps[e.Op], args...)
	case e.Op == ir.Max, e.Op == ir.Min:
		return p.Extreme(floatOps[e.Op], args[0], args[1])
	}
	return p.Do(floatOps[e.Op], args...)
}

// choose returns yes where a Bool is true, and no elsewhere.
func (p point) choose(condition int, yes, no vector.Value) vector.Value {
	e := p.k.Exprs[condition]
	if !e.Op.IsComparison() {
		return p.Do(vector.IfEqual, p.value(condition), p.Float(0), no, yes)
	}
	x, y := p.value(e.Args[0]), p.value(e.Args[1])
	switch {
	case p.k.Exprs[e.Args[0]].Type != ir.Int:
		return p.Do(floatOps[e.Op], x, y, yes, no)
	case e.Op == ir.LessEqual:
		return p.Do(vector.IfIntLess, y, x, no, yes)
	}
	return p.Do(intOps[e.Op], x, y, yes, no)
}

func (p point) cast(expr int, to ir.Type) vector.Value {
	x := p.value(expr)
	if p.k.Exprs[expr].Type == ir.Int {
		x = p.Do(vector.ToFloat, x)
	}
	switch to {
	case ir.Int:
		return p.Do(vector.ToInt, x)
	case ir.Bool:
		return p.Do(vector.IfEqual, x, p.Float(0), p.Float(0), p.Float(1))
	}
	return x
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
	address.Offset += int(e.Value) * elementBytes
	first := p.Value(vector.Instr{Op: vector.Position, Address: address})
	if stride := p.laneStride(e.Operand); stride != 0 {
		return p.Do(vector.IntAdd, first, p.Ramp(stride))
	}
	return first
}

func (p point) load(access plan.Access, isInt bool) vector.Value {
	in := vector.Instr{Op: vector.Load, Address: p.indirect(access, p.spot), Lanes: p.lanes, IsInt: isInt}
	switch stride := p.laneStride(access.Operand); {
	case access.Scale != 0 && p.laneStride(access.Via) != 0:
		offsets := p.load(plan.Access{Operand: access.Via}, true)
		if access.Scale != 1 {
			offsets = p.Do(vector.IntMul, offsets, p.Int(int32(access.Scale)))
		}
		if stride != 0 {
			offsets = p.Do(vector.IntAdd, offsets, p.Ramp(stride))
		}
		in.Op, in.Args, in.Address = vector.Gather, []vector.Value{offsets}, p.direct(access, p.spot)
	case stride == 0:
		in.Lanes = 1
	case stride == 1:
	case access.Scale == 0 && p.tile.transposed >= 0 && p.k.Operands[access.Operand].Strides[p.tile.transposed] == 1:
		return p.loadTransposed(access, isInt)
	case stride == 2 && access.Scale == 0:
		return p.loadAlternate(in)
	default:
		in.Op, in.Args = vector.Gather, []vector.Value{p.Ramp(stride)}
	}
	return p.Value(in)
}

// loadAlternate reads every other element, and nothing after the last of them.
func (p point) loadAlternate(in vector.Instr) vector.Value {
	reach := 2*in.Lanes - 1
	in.Lanes = min(reach, p.Lanes)
	low := p.Value(in)
	if reach <= p.Lanes {
		return p.EvenLanes(low, low)
	}
	in.Lanes, in.Address.Offset = reach-p.Lanes, in.Address.Offset+p.Lanes*elementBytes
	return p.EvenLanes(low, p.Value(in))
}

// loadTransposed reads the piece along its other axis. The builder shares the work among the piece's spots.
func (p point) loadTransposed(access plan.Access, isInt bool) vector.Value {
	across := p.tile.transposed
	rows, row := make([]vector.Value, p.Lanes), spot{at: slices.Clone(p.at)}
	row.at[across] = 0
	for lane := range rows {
		row.at[p.k.Vector] = p.at[p.k.Vector] + min(lane, p.lanes-1)
		rows[lane] = p.Value(vector.Instr{Op: vector.Load, Address: p.direct(access, row), Lanes: p.piece[across], IsInt: isInt})
	}
	return p.Transpose(rows)[p.at[across]]
}
