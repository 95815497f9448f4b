package vector

import (
	"math"

	"github.com/netc/netc/ir"
)

// This file converts between floats and the types of few bits. A narrow float is held as the unsigned integer that has its bits.

// FromNarrowFloat returns the float that a BFloat16 or a Float16 stands for.
func (b *Builder) FromNarrowFloat(t ir.Type, bits Value) Value {
	if t == ir.BFloat16 {
		return b.Shift(ShiftLeft, bits, 16)
	}
	if load := *b.definition(bits); load.Op == Load && b.LoadsHalves {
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
	base := rounder // the float that stands for the code 0
	switch known, isKnown := b.smallWhole(zero); {
	case !isKnown:
		x = b.Do(Add, b.Do(Add, x, b.Float(rounder)), zero)
	case math.Mod(known, 2) == 0:
		x = b.Do(Add, x, b.Float(rounder+known))
	default: // adding an odd number first would turn ties the other way
		x = b.Do(Add, x, b.Float(rounder))
		base -= known
	}
	held := b.Do(Min, b.atLeast(x, base+float64(t.Least())), b.Float(base+float64(t.Greatest())))
	return b.Do(IntSub, held, b.Float(base))
}

// smallWhole returns the constant that x is, if it is a whole number that can be added to the rounder exactly.
func (b *Builder) smallWhole(x Value) (float64, bool) {
	known, isKnown := b.constant(x)
	return known, isKnown && known == math.Trunc(known) && math.Abs(known) <= math.MaxUint16
}

// atLeast returns the bound in place of what is less, or NaN.
func (b *Builder) atLeast(x Value, bound float64) Value {
	if b.MaxKeepsNaN {
		return b.Do(IfLess, b.Float(bound), x, x, b.Float(bound))
	}
	return b.Do(Max, x, b.Float(bound))
}

// A code is the difference of two floats near the rounder, and equally that of their bits. What follows can often do without it.

// FromCode returns what Quantise gave, as a float, less a zero point.
func (b *Builder) FromCode(code, zero Value) Value {
	held, base := b.definition(code).Args[0], b.definition(code).Args[1]
	if known, isKnown := b.smallWhole(zero); isKnown {
		first, _ := b.constant(base)
		return b.Do(Sub, held, b.Float(first+known))
	}
	return b.Do(Sub, b.Do(Sub, held, base), zero)
}

// LowBits returns a value that a Store of a narrow type cannot tell from x, and that may cost less.
func (b *Builder) LowBits(x Value) Value {
	const lowBitsAreZero = 0x4b400000 // the rounder
	if in := b.definition(x); in.Op == IntSub && b.isConstant(in.Args[1], lowBitsAreZero) {
		return in.Args[0]
	}
	return x
}

func (b *Builder) isConstant(x Value, bits uint32) bool {
	in := b.definition(x)
	return in.Op == Const && len(in.Bits) == 1 && in.Bits[0] == bits
}
