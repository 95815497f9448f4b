package kernel

import (
	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

var wrapping = map[ir.Op]vector.Op{
	ir.Add: vector.IntAdd, ir.Sub: vector.IntSub, ir.Mul: vector.IntMul, ir.And: vector.And, ir.Xor: vector.Xor,
}

// onIntegers returns an operation of one or two integers whose result has their type.
func (g *generator) onIntegers(op ir.Op, t ir.Type, x, y vector.Value) vector.Value {
	zero := g.Integer(t, 0)
	switch op {
	case ir.Neg:
		return g.onIntegers(ir.Sub, t, zero, x)
	case ir.Abs:
		return g.IfBelow(t, x, zero, g.onIntegers(ir.Sub, t, zero, x), x)
	case ir.Sign:
		return g.IfBelow(t, zero, x, g.Integer(t, 1), g.IfBelow(t, x, zero, g.Integer(t, -1), zero))
	case ir.Div:
		return g.Quotient(t, x, y)
	case ir.Max:
		return g.IntExtreme(vector.IntMax, t, x, y)
	case ir.Min:
		return g.IntExtreme(vector.IntMin, t, x, y)
	}
	return g.Wrap(t, g.Do(wrapping[op], x, y))
}

// compareIntegers returns yes where a comparison holds, and no elsewhere.
func (g *generator) compareIntegers(op ir.Op, t ir.Type, x, y, yes, no vector.Value) vector.Value {
	switch op {
	case ir.Less:
		return g.IfBelow(t, x, y, yes, no)
	case ir.LessEqual:
		return g.IfBelow(t, y, x, no, yes)
	}
	return g.Do(vector.IfIntEqual, x, y, yes, no)
}
