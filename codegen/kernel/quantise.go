package kernel

import (
	"math"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// quantise leaves out a ReLU, or another clamp, where the type's own range is known to be as tight.
func (p point) quantise(e plan.Expr) vector.Value {
	x, zero := e.Args[0], p.k.Exprs[e.Args[1]]
	if zero.Op != ir.Const {
		return p.Quantise(e.Type, p.value(x), p.value(e.Args[1]))
	}
	scale := 1.0
	if other, factor, ok := p.withConstant(x, ir.Mul); ok && factor > 0 {
		x, scale = other, factor
	}
	code := func(bound float64) float64 { return math.RoundToEven(bound*scale) + zero.Value }
	for {
		if other, bound, ok := p.withConstant(x, ir.Max); ok && code(bound) <= float64(e.Type.Least()) {
			x = other
		} else if other, bound, ok := p.withConstant(x, ir.Min); ok && code(bound) >= float64(e.Type.Greatest()) {
			x = other
		} else {
			break
		}
	}
	scaled := p.value(x)
	if scale != 1 {
		scaled = p.Do(vector.Mul, scaled, p.Float(scale))
	}
	return p.Quantise(e.Type, scaled, p.value(e.Args[1]))
}

// withConstant takes apart an expression that is a commutative operation of a constant and something else.
func (p point) withConstant(expr int, op ir.Op) (other int, constant float64, ok bool) {
	e := p.k.Exprs[expr]
	for i, arg := range e.Args {
		if e.Op == op && p.k.Exprs[arg].Op == ir.Const {
			return e.Args[1-i], float64(float32(p.k.Exprs[arg].Value)), true
		}
	}
	return 0, 0, false
}

// castCode returns the Quantise that an expression casts to a Float, or -1.
func (p point) castCode(expr int) int {
	if e := p.k.Exprs[expr]; e.Op == ir.Cast && e.Type == ir.Float && p.k.Exprs[e.Args[0]].Op == ir.Quantise {
		return e.Args[0]
	}
	return -1
}
