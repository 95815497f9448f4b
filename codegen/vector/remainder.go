package vector

import "math"

// The fields of a float32.
const (
	fractionBits = 23
	fractionMask = 1<<fractionBits - 1
	exponentMask = 0xff << fractionBits
	exponentBias = 127
	signMask     = math.MinInt32
)

// Rem returns what is left of x after a whole multiple of y, with the sign of x. It is exact, as C's fmod is.
//
// With |x| = m·2^e and |y| = n·2^f for whole m and n, that is (m·2^(e-f) mod n)·2^f, and the power comes by squaring.
func (b *Builder) Rem(x, y Value) Value {
	if divisor, ok := b.constant(y); ok && isWholePowerOfTwo(divisor) {
		multiple := b.Do(Floor, b.Do(Mul, b.Abs(x), b.Float(1/divisor)))
		return b.withSignOf(x, b.Do(NegMulAdd, multiple, y, b.Abs(x)))
	}
	const squarings = 4 // the exponents differ by less than 256, so each half of the difference is a small power
	dividend, divisor := b.Abs(x), b.Abs(y)
	m, e := b.decompose(dividend)
	n, f := b.decompose(divisor)
	modulus := b.newModulus(n)
	gap := b.Do(IntSub, e, f)
	power := b.twoToThe(b.Shift(ShiftRight, gap, squarings))
	for range squarings {
		power = modulus.product(power, power)
	}
	power = modulus.product(power, b.twoToThe(b.Do(And, gap, b.Int(1<<squarings-1))))
	left := b.Do(ToFloat, modulus.least(modulus.product(power, m)))
	rest := b.Do(Mul, b.Do(Mul, left, b.Float(0x1p-23)), b.Shift(ShiftLeft, f, fractionBits))

	nan := b.Float(math.NaN())
	rest = b.Do(IfLess, dividend, b.Float(math.Inf(1)), rest, nan)
	rest = b.Do(IfLess, b.Float(0), divisor, rest, nan)
	return b.withSignOf(x, b.Do(IfLess, dividend, divisor, dividend, rest))
}

func isWholePowerOfTwo(x float64) bool {
	fraction, exponent := math.Frexp(x)
	return fraction == 0.5 && exponent > 0 && exponent < exponentBias
}

// withSignOf negates a magnitude where x is negative, or is -0.
func (b *Builder) withSignOf(x, magnitude Value) Value {
	return b.Do(Xor, magnitude, b.Do(And, x, b.Int(signMask)))
}

// decompose returns the integers for which x = mantissa · 2^(exponent - 150), for an x that is not negative.
func (b *Builder) decompose(x Value) (mantissa, exponent Value) {
	one := b.Int(1)
	field := b.Shift(ShiftRight, x, fractionBits)
	exponent = b.Do(IfIntLess, field, one, one, field) // denormals have the least exponent, and no hidden bit
	return b.Do(IntSub, x, b.Shift(ShiftLeft, b.Do(IntSub, exponent, one), fractionBits)), exponent
}

// twoToThe returns an integer power of two.
func (b *Builder) twoToThe(n Value) Value {
	return b.Do(ToInt, b.Shift(ShiftLeft, b.Do(IntAdd, n, b.Int(exponentBias)), fractionBits))
}

// modulus does arithmetic modulo an integer below 2²⁴. Floats estimate each quotient, and the
// remainder is so small that wrapping integers give it exactly. So it needs no fused multiply-add.
type modulus struct {
	*Builder
	n, inverse Value
}

func (b *Builder) newModulus(n Value) modulus {
	return modulus{b, n, b.Do(Div, b.Float(1), b.Do(ToFloat, n))}
}

// product returns an integer that is congruent to x·y, and lies from 0 to n or just outside.
func (m modulus) product(x, y Value) Value {
	near := m.lessMultiple(m.Do(IntMul, x, y), m.Do(Mul, m.Do(ToFloat, x), m.Do(ToFloat, y)))
	return m.lessMultiple(near, m.Do(ToFloat, near))
}

// lessMultiple subtracts from x the multiple of n that lies below an estimate of x.
func (m modulus) lessMultiple(x, estimate Value) Value {
	quotient := m.Do(ToInt, m.Do(Floor, m.Do(Mul, estimate, m.inverse)))
	return m.Do(IntSub, x, m.Do(IntMul, quotient, m.n))
}

// least brings a product into the range from 0 to n - 1.
func (m modulus) least(x Value) Value {
	x = m.Do(IfIntLess, x, m.Int(0), m.Do(IntAdd, x, m.n), x)
	return m.Do(IfIntLess, x, m.n, x, m.Do(IntSub, x, m.n))
}
