package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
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

var floatOps = map[ir.Op]vector.Op{
	ir.Add: vector.Add, ir.Sub: vector.Sub, ir.Mul: vector.Mul, ir.Div: vector.Div, ir.Max: vector.Max, ir.Min: vector.Min,
	ir.Floor: vector.Floor,
	ir.Less:  vector.IfLess, ir.LessEqual: vector.IfLessEqual, ir.Equal: vector.IfEqual,
}

func (p point) value(expr int) vector.Value {
	if p.values[expr] == unknown {
		p.values[expr] = p.evaluate(expr)
	}
	return p.values[expr]
}

func (p point) evaluate(expr int) vector.Value {
	e := p.k.Exprs[expr]
	switch {
	case e.Op == ir.Const && e.Type.IsInteger():
		return p.Integer(e.Type, int64(e.Value))
	case e.Op == ir.Const:
		return p.Float(e.Value)
	case e.Op == ir.Read:
		return p.load(e.Access, e.Type)
	case e.Op == ir.Index:
		return p.index(e)
	case p.castCode(expr) >= 0:
		return p.FromCode(p.value(p.castCode(expr)), p.Float(0))
	case e.Op == ir.Sub && p.castCode(e.Args[0]) >= 0:
		return p.FromCode(p.value(p.castCode(e.Args[0])), p.value(e.Args[1]))
	case e.Op == ir.Cast:
		return p.cast(e.Args[0], e.Type)
	case e.Op == ir.Excess && p.TakesPairs:
		return p.value(e.Args[0])
	case e.Op == ir.Excess:
		return p.Float(0)
	case e.Op == ir.Nibbles:
		return p.nibbles(e)
	case e.Op == ir.Quantise:
		return p.quantise(e)
	case e.Op.IsComparison():
		return p.choose(expr, p.Float(1), p.Float(0))
	case e.Op == ir.Where:
		return p.choose(e.Args[0], p.value(e.Args[1]), p.value(e.Args[2]))
	case e.Op == ir.ShiftRight:
		return p.Shift(vector.ShiftRight, p.value(e.Args[0]), int(p.k.Exprs[e.Args[1]].Value))
	case e.Type.IsInteger():
		return p.onIntegers(e.Op, e.Type, p.value(e.Args[0]), p.value(e.Args[len(e.Args)-1]))
	case e.Op == ir.Mul && p.k.Exprs[e.Args[1]].Op == ir.Sigmoid && !p.k.Training: // which has no other use for the sigmoid
		return p.TimesSigmoid(p.value(e.Args[0]), p.value(p.k.Exprs[e.Args[1]].Args[0]))
	case functions[e.Op] != nil:
		return functions[e.Op](p.Builder, p.value(e.Args[0]))
	}
	args := make([]vector.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.value(arg)
	}
	switch e.Op {
	case ir.Max, ir.Min:
		return p.Extreme(floatOps[e.Op], args[0], args[1])
	case ir.Rem:
		return p.Rem(args[0], args[1])
	case ir.Pow:
		return p.Pow(args[0], args[1])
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
	if t := p.k.Exprs[e.Args[0]].Type; t.IsInteger() {
		return p.compareIntegers(e.Op, t, x, y, yes, no)
	}
	return p.Do(floatOps[e.Op], x, y, yes, no)
}

func (p point) cast(expr int, to ir.Type) vector.Value {
	x, from := p.value(expr), p.k.Exprs[expr].Type
	if from.IsNarrowFloat() {
		x, from = p.FromNarrowFloat(from, x), ir.Float
	}
	switch {
	case to.IsWord(), from.IsWord(): // the bits of an Int
	case from == ir.Bool && to.IsInteger():
		return p.choose(expr, p.Integer(to, 1), p.Integer(to, 0))
	case from.IsInteger() && to.IsInteger():
		return p.Convert(from, to, x)
	case from.IsInteger() && to == ir.Bool:
		return p.Do(vector.IfIntEqual, x, p.Integer(from, 0), p.Float(0), p.Float(1))
	case from.IsInteger():
		return p.AsFloat(from, x)
	case to.IsInteger():
		return p.AsInteger(to, x)
	case to == ir.Bool:
		return p.Do(vector.IfEqual, x, p.Float(0), p.Float(0), p.Float(1))
	}
	return x
}
