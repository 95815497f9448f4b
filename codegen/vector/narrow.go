package vector

import (
	"math"

	"github.com/netc/netc/ir"
)

// This file converts between floats and the types of few bits. A float of 16 bits is held as the Uint16 that has its bits.

// FromHalf returns the float that a BFloat16 or a Float16 stands for.
func (b *Builder) FromHalf(t ir.Type, bits Value) Value {
	if t == ir.BFloat16 {
		return b.Shift(ShiftLeft, bits, 16)
	}
	if load := *b.definition(bits); load.Op == Load && b.Lanes > 1 {
		load.Type = ir.Float16
		return b.Value(load)
	}
	const (
		sign, leastNormal, infinity = 0x8000, 0x400, 0x7c00
		moreMantissa                = 23 - 10
		moreBias                    = (127 - 15) << 23 // twice that makes the greatest exponent of one the other's
	)
	size := b.Do(And, bits, b.Int(sign-1))
	bias := b.Do(IfIntLess, size, b.Int(infinity), b.Int(moreBias), b.Int(2*moreBias))
	normal := b.Do(IntAdd, b.Shift(ShiftLeft, size, moreMantissa), bias)
	denormal := b.Do(Mul, b.Do(ToFloat, size), b.Float(0x1p-24))
	magnitude := b.Do(IfIntLess, size, b.Int(leastNormal), denormal, normal)
	return b.Do(Xor, magnitude, b.Shift(ShiftLeft, b.Do(Xor, bits, size), 16))
}

// Quantise is ir.Quantise. The addition that rounds takes in a multiplication before it.
func (b *Builder) Quantise(t ir.Type, x, zero Value) Value {
	least, greatest := rounder+float64(t.Least()), rounder+float64(t.Greatest())
	switch known, isKnown := b.constant(zero); {
	case isKnown && t.HoldsNumber(known) && math.Mod(known, 2) == 0: // an odd one would turn ties the other way
		x = b.Do(Add, x, b.Float(rounder+known))
	default:
		x = b.Do(Add, b.Do(Add, x, b.Float(rounder)), zero)
	}
	return b.Do(IntSub, b.Do(Min, b.atLeast(x, least), b.Float(greatest)), b.Int(rounderBits))
}

// rounderBits has none of the bits that a narrow type keeps.
const rounderBits = 0x4b400000

// atLeast returns the bound in place of what is less, or NaN.
func (b *Builder) atLeast(x Value, bound float64) Value {
	if b.MaxKeepsNaN {
		return b.Do(IfLess, b.Float(bound), x, x, b.Float(bound))
	}
	return b.Do(Max, x, b.Float(bound))
}

// LowBits returns a value that a Store of a narrow type cannot tell from x, and that may cost less.
func (b *Builder) LowBits(x Value) Value {
	if in := b.definition(x); in.Op == IntSub && b.isConstant(in.Args[1], rounderBits) {
		return in.Args[0]
	}
	return x
}

func (b *Builder) isConstant(x Value, bits uint32) bool {
	in := b.definition(x)
	return in.Op == Const && len(in.Bits) == 1 && in.Bits[0] == bits
}
