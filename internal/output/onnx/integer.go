package onnx

import (
	"math"

	"github.com/netc/netc/ir"
)

// Engines lack most operators for most integer types, and index with int64. So the graph carries every integer as an int64,
// which for a uint64 is its bits, and wraps it by a cast to its own type and back.
// ONNX Runtime 1.24 finds the wrong maximum of int64s that differ in bit 31, so it is given none beyond 32 bits.

// carried returns the type that the graph holds one of the net's in.
func carried(t ir.Type) ir.Type {
	if t.IsInteger() {
		return ir.Int64
	}
	return t
}

// declaredType returns the type of an input or an output. Classes are indices.
func declaredType(v *ir.Variable) ir.Type {
	if v.Classes > 0 {
		return ir.Int64
	}
	return v.Type
}

// wrap brings the result of arithmetic into the range of a type.
func (b *builder) wrap(x tensor, t ir.Type) tensor {
	if t.IsInteger() && t.Bits() < ir.Int64.Bits() {
		x.value = b.cast(b.cast(x.value, t), ir.Int64)
	}
	return x
}

// convert is ir.Cast.
func (b *builder) convert(x tensor, from, to ir.Type) tensor {
	switch {
	case from == ir.Uint64 && to == ir.Float:
		x.value = b.cast(x.value, from)
	case from == ir.Float && to == ir.Uint64:
		x.value = b.cast(x.value, to)
	}
	x.value = b.cast(x.value, carried(to))
	// What a float out of range becomes is the engine's choice anyway.
	if from == ir.Bool || from == ir.Float && to == ir.Int || from.IsInteger() && to.Holds(from) {
		return x
	}
	return b.wrap(x, to)
}

// ordered turns the top bit of a uint64 over, so that it compares as an int64 does. Doing so again restores it.
func (b *builder) ordered(x tensor, t ir.Type) tensor {
	if t != ir.Uint64 {
		return x
	}
	return b.apply(ir.Add, x, b.splat(ir.Int64, x.shape, math.MinInt64))
}

// applyToIntegers is apply for arguments of an integer type.
func (b *builder) applyToIntegers(op ir.Op, t ir.Type, args []tensor) tensor {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == ir.Where, op == ir.Equal:
		return b.apply(op, args...)
	case op == ir.Less, op == ir.LessEqual:
		return b.apply(op, b.ordered(x, t), b.ordered(y, t))
	case op == ir.Max && !ir.Int.Holds(t):
		return b.apply(ir.Where, b.applyToIntegers(ir.Less, t, args), y, x)
	case op == ir.Min && !ir.Int.Holds(t):
		return b.apply(ir.Where, b.applyToIntegers(ir.Less, t, args), x, y)
	case op == ir.Max, op == ir.Min:
		return b.apply(op, args...)
	case op == ir.Abs && !t.IsSigned():
		return x
	case op == ir.Sign:
		zero := b.splat(ir.Int64, x.shape, 0)
		below := func(x, y tensor) tensor { return b.convert(b.applyToIntegers(ir.Less, t, []tensor{x, y}), ir.Bool, t) }
		return b.apply(ir.Sub, below(zero, x), below(x, zero))
	case op == ir.ShiftRight: // a division, since BitShift takes no int64
		return b.apply(op, b.wrap(x, ir.Uint32), b.splat(ir.Int64, x.shape, math.Exp2(y.numbers[0])))
	case op == ir.Div:
		return b.wrap(b.quotient(t, x, y), t)
	}
	return b.wrap(b.apply(op, args...), t)
}

// greatest is reduce by ReduceMax. Of long integers it finds the upper half first, and then the lower.
func (b *builder) greatest(x tensor, t ir.Type, axes []int) tensor {
	if !t.IsInteger() || ir.Int.Holds(t) {
		return b.reduce(ir.ReduceMax, x, axes)
	}
	with := func(op ir.Op, x tensor, n float64) tensor { return b.apply(op, x, b.splat(ir.Int64, x.shape, n)) }
	x = b.ordered(x, t)
	lower := with(ir.And, x, math.MaxUint32)
	upper := with(ir.Div, b.apply(ir.Sub, x, lower), 1<<32)
	top := b.reduce(ir.ReduceMax, upper, axes)
	isTop := b.apply(ir.Equal, upper, tensor{top.value, x.shape, top.order})
	rivals := with(ir.Add, b.apply(ir.Mul, lower, b.convert(isTop, ir.Bool, t)), math.MinInt32)
	rest := with(ir.Sub, b.reduce(ir.ReduceMax, rivals, axes), math.MinInt32)
	return b.ordered(b.apply(ir.Add, with(ir.Mul, top, 1<<32), rest), t)
}

// quotient keeps from the engine the divisors that could stop its process: 0, and -1 under the least integer.
func (b *builder) quotient(t ir.Type, x, y tensor) tensor {
	number := func(n float64) tensor { return b.splat(ir.Int64, x.shape, n) }
	divide := func(y tensor) tensor {
		if t != ir.Uint64 {
			return b.apply(ir.Div, x, y)
		}
		dividend := x
		dividend.value, y.value = b.cast(x.value, t), b.cast(y.value, t)
		unsigned := b.apply(ir.Div, dividend, y)
		unsigned.value = b.cast(unsigned.value, ir.Int64)
		return unsigned
	}
	if y.op == constant && len(y.dims) == 0 && y.numbers[0] > 0 {
		return divide(y)
	}
	isSpecial := b.apply(ir.Equal, y, number(0))
	if t == ir.Int64 {
		isSpecial = b.apply(ir.Equal, b.apply(ir.Mul, y, b.apply(ir.Add, y, number(1))), number(0))
	}
	product := b.apply(ir.Mul, x, y) // which is the quotient for those
	return b.apply(ir.Where, isSpecial, product, divide(b.apply(ir.Where, isSpecial, number(1), y)))
}
