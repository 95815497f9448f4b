package vector

import (
	"math"

	"github.com/netc/netc/ir"
)

// This file computes with integers of any type, as package ir defines. One of up to 32 bits fills a lane, with its sign
// extended. Wider ones, and division, take the instructions that only portable Go has.

// IsWide reports whether a type takes more than a lane.
func IsWide(t ir.Type) bool { return t.Bits() > laneBits }

const laneBits = 32

// Integer returns a constant.
func (b *Builder) Integer(t ir.Type, x int64) Value {
	if !IsWide(t) {
		return b.Int(int32(x))
	}
	return b.Value(Instr{Op: Const, Bits: []uint32{uint32(x), uint32(x >> laneBits)}, Type: ir.Int64})
}

// Wrap brings the result of IntAdd, IntSub or IntMul into the range of its type.
func (b *Builder) Wrap(t ir.Type, x Value) Value {
	switch spare := laneBits - t.Bits(); {
	case spare <= 0:
		return x
	case t.IsSigned():
		return b.Shift(ShiftRightSigned, b.Shift(ShiftLeft, x, spare), spare)
	}
	return b.Do(And, x, b.Integer(t, t.Greatest()))
}

// IfBelow returns yes where x < y, and no elsewhere.
func (b *Builder) IfBelow(t ir.Type, x, y, yes, no Value) Value {
	if !t.IsSigned() && t.Bits() >= laneBits { // turning the top bit over orders them as signed ones
		top := b.Integer(t, 1<<(t.Bits()-1))
		x, y = b.Do(Xor, x, top), b.Do(Xor, y, top)
	}
	return b.Do(IfIntLess, x, y, yes, no)
}

// IntExtreme returns the IntMax or IntMin of x and y.
func (b *Builder) IntExtreme(op Op, t ir.Type, x, y Value) Value {
	switch {
	case ir.Int.Holds(t):
		return b.Do(op, x, y)
	case op == IntMax:
		return b.IfBelow(t, x, y, y, x)
	}
	return b.IfBelow(t, x, y, x, y)
}

// Quotient returns x / y without its fraction, and 0 where y is 0.
func (b *Builder) Quotient(t ir.Type, x, y Value) Value {
	if t == ir.Uint32 {
		return b.Convert(ir.Int64, t, b.Quotient(ir.Int64, b.Convert(t, ir.Int64, x), b.Convert(t, ir.Int64, y)))
	}
	divide, zero := IntDiv, b.Integer(t, 0)
	if t == ir.Uint64 {
		divide = UnsignedDiv
	}
	divisor := b.Do(IfIntEqual, y, zero, b.Integer(t, 1), y)
	return b.Do(IfIntEqual, y, zero, zero, b.Wrap(t, b.Do(divide, x, divisor)))
}

// Convert returns an integer as one of another type.
func (b *Builder) Convert(from, to ir.Type, x Value) Value {
	switch {
	case IsWide(from) && !IsWide(to):
		return b.Wrap(to, b.Do(Narrow, x))
	case IsWide(to) && from == ir.Uint32:
		return b.Do(And, b.Do(Widen, x), b.Integer(to, math.MaxUint32))
	case IsWide(to) && !IsWide(from):
		return b.Do(Widen, x)
	case to.Holds(from):
		return x
	}
	return b.Wrap(to, x)
}

// AsFloat returns the float that is nearest to an integer.
func (b *Builder) AsFloat(from ir.Type, x Value) Value {
	if from == ir.Uint64 {
		return b.Do(UnsignedToFloat, x)
	}
	return b.Do(ToFloat, b.Convert(from, from.Carrier(), x))
}

// AsInteger converts a float. Machines differ on one that is out of range, so ToInt never decides that.
func (b *Builder) AsInteger(to ir.Type, x Value) Value {
	carrier := to.Carrier()
	least := float64(carrier.Least())
	whole, beyond := b.truncate(carrier, x), b.Integer(carrier, carrier.Greatest())
	if to == ir.Uint64 {
		upper := b.Do(Xor, b.truncate(carrier, b.Do(Add, x, b.Float(least))), b.Integer(carrier, carrier.Least()))
		beyond = b.Do(IfLess, x, b.Float(-2*least), upper, b.Integer(to, to.Greatest()))
	}
	whole = b.Do(IfLess, x, b.Float(-least), whole, beyond)
	whole = b.Do(IfLess, x, b.Float(least), b.Integer(carrier, carrier.Least()), whole)
	return b.Convert(carrier, to, b.Do(IfEqual, x, x, whole, b.Integer(carrier, 0)))
}

func (b *Builder) truncate(to ir.Type, x Value) Value {
	if IsWide(to) {
		return b.Do(ToWideInt, x)
	}
	return b.Do(ToInt, x)
}
