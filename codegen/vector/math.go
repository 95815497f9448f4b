package vector

import (
	"math"
	"slices"
)

// The polynomials and their quotients in this file are minimax fits. Each function is within a few units in the last
// place, and keeps NaN.

// Neg returns -x.
func (b *Builder) Neg(x Value) Value { return b.Do(Mul, x, b.Float(-1)) }

// Abs returns |x|.
func (b *Builder) Abs(x Value) Value { return b.Do(And, x, b.Int(math.MaxInt32)) }

// Sign returns -1, 0 or 1; as in PyTorch, it is 0 for NaN.
func (b *Builder) Sign(x Value) Value {
	zero := b.Float(0)
	return b.Do(IfLess, zero, x, b.Float(1), b.Do(IfLess, x, zero, b.Float(-1), zero))
}

// Extreme returns the Max or Min of x and y, and NaN if either is.
func (b *Builder) Extreme(op Op, x, y Value) Value {
	if b.definition(y).Op == Const {
		x, y = y, x
	}
	if bound, ok := b.constant(x); b.MaxKeepsNaN || ok && !math.IsNaN(bound) {
		return b.Do(op, x, y)
	}
	return b.Do(IfEqual, x, x, b.Do(op, x, y), x)
}

// constant returns the float that x is, if it is known.
func (b *Builder) constant(x Value) (float64, bool) {
	in := b.definition(x)
	if in.Op != Const {
		return 0, false
	}
	return float64(math.Float32frombits(in.Bits[0])), true
}

// Flush returns 0 in place of a denormal.
func (b *Builder) Flush(x Value) Value {
	return b.Do(IfLess, b.Abs(x), b.Float(0x1p-126), b.Float(0), x)
}

// Sqrt returns the square root. Where it can, it leaves the divider free for the division that tends to follow.
func (b *Builder) Sqrt(x Value) Value {
	if !b.Estimates || !b.f.Flushes {
		return b.Do(Sqrt, x)
	}
	inverse := b.clamp(b.Do(RoughInverseSqrt, x), 0, 0x1p64) // it is infinite at both zeros
	rough := b.Do(Mul, x, inverse)
	root := b.Do(MulAdd, b.Do(NegMulAdd, rough, rough, x), b.Do(Mul, inverse, b.Float(0.5)), rough)
	return b.Do(IfEqual, x, b.Float(math.Inf(1)), x, root)
}

func (b *Builder) clamp(x Value, low, high float64) Value {
	return b.Do(Min, b.Float(high), b.Do(Max, b.Float(low), x))
}

// polynomial evaluates c[0] + c[1]·x + c[2]·x² + … by Horner's rule.
func (b *Builder) polynomial(x Value, c ...float64) Value {
	sum := b.Float(c[len(c)-1])
	for _, coefficient := range slices.Backward(c[:len(c)-1]) {
		sum = b.Do(MulAdd, sum, x, b.Float(coefficient))
	}
	return sum
}

// rounder is so large that adding it rounds a float32 to an integer, which the low bits then hold.
const rounder = 0x1.8p23

// reduce returns x - n·(parts[0] + parts[1] + …). The leading parts are short, so their products are exact.
func (b *Builder) reduce(x, n Value, parts ...float64) Value {
	for _, part := range parts {
		x = b.Do(NegMulAdd, n, b.Float(part), x)
	}
	return x
}

// Exp returns e^x, and 0 where that is all but denormal.
func (b *Builder) Exp(x Value) Value { return b.signedExp(x, 1) }

// signedExp returns e^(sign·x), where the sign is ±1 and costs nothing.
func (b *Builder) signedExp(x Value, sign float64) Value {
	const ln2High = 0.693359375
	return b.exponential(x, sign, func(held, n Value) Value { return b.reduce(held, n, sign*ln2High, sign*(math.Ln2-ln2High)) })
}

// exponential takes e^(sign·x) as 2e^(sign·r) · 2^(n-1), with |r| ≤ ln(2)/2.
// rest returns r, given n and x held within the range that matters.
func (b *Builder) exponential(x Value, sign float64, rest func(held, n Value) Value) Value {
	const least, most = -87.3, 89
	held := b.clamp(x, min(sign*least, sign*most), max(sign*least, sign*most))
	bias := b.Float(rounder + exponentBias - 1)
	biased := b.Do(MulAdd, held, b.Float(sign*math.Log2E), bias)
	r := rest(held, b.Do(Sub, biased, bias))
	twice := b.polynomial(r, 2, 2*sign, 2*0.499992318, 2*sign*0.166671145, 2*0.0418901124, 2*sign*0.00831252372)
	return b.Do(Mul, b.Shift(ShiftLeft, biased, 23), twice)
}

// saturating returns x·p(x²) / q(x²), for an odd function that is ±1 beyond a limit.
func (b *Builder) saturating(x Value, limit float64, p, q []float64) Value {
	square := b.Do(Min, b.Float(limit*limit), b.Do(Mul, x, x))
	return b.clamp(b.Do(Div, b.Do(Mul, x, b.polynomial(square, p...)), b.polynomial(square, q...)), -1, 1)
}

// Tanh returns the hyperbolic tangent.
func (b *Builder) Tanh(x Value) Value {
	return b.saturating(x, 9,
		[]float64{1, 0.133810267, 0.00349558843, 2.06090881e-05, 1.33546676e-08},
		[]float64{1, 0.467143416, 0.025876984, 0.000328563532, 7.77656112e-07})
}

// Erf returns the error function.
func (b *Builder) Erf(x Value) Value {
	return b.saturating(x, 3.875,
		[]float64{1.12837911, 0.187360212, 0.0512122549, 0.00349025778, 0.000229593847},
		[]float64{1, 0.499376208, 0.111848585, 0.0142392525, 0.00103479868, 2.33495612e-05, -1.15079722e-07})
}

// Sigmoid returns 1 / (1 + e^-x).
func (b *Builder) Sigmoid(x Value) Value { return b.TimesSigmoid(b.Float(1), x) }

// TimesSigmoid returns factor / (1 + e^-x).
func (b *Builder) TimesSigmoid(factor, x Value) Value {
	return b.Do(Div, factor, b.Do(Add, b.signedExp(x, -1), b.Float(1)))
}

// logOnePlus returns log(1 + x) for x from -1/2 to 1, as 2·artanh(x / (2 + x)).
func (b *Builder) logOnePlus(x Value) Value {
	s := b.Do(Div, x, b.Do(Add, x, b.Float(2)))
	return b.Do(Mul, s, b.polynomial(b.Do(Mul, s, s), 2, 0.666664131, 0.40021699, 0.279991426, 0.280244509))
}

// Softplus returns log(1 + e^x).
func (b *Builder) Softplus(x Value) Value {
	return b.Do(Add, b.logOnePlus(b.signedExp(b.Abs(x), -1)), b.Do(Max, b.Float(0), x))
}

// logarithm is the natural logarithm of some x, and its parts where x is positive and finite: whole = power·ln(2) + rest.
type logarithm struct{ whole, power, rest Value }

// Log returns the natural logarithm of x.
func (b *Builder) Log(x Value) Value { return b.logarithm(x).whole }

func (b *Builder) logarithm(x Value) logarithm {
	const sqrtHalfBits = 0x3f3504f3
	smallest, zero := b.Float(0x1p-126), b.Float(0)
	normal := b.Do(IfLess, x, smallest, b.Do(Mul, x, b.Float(0x1p23)), x)
	exponent := b.Shift(ShiftRightSigned, b.Do(IntSub, normal, b.Int(sqrtHalfBits)), 23)
	mantissa := b.Do(IntSub, normal, b.Shift(ShiftLeft, exponent, 23))
	power := b.Do(Sub, b.Do(ToFloat, exponent), b.Do(IfLess, x, smallest, b.Float(23), zero))
	rest := b.logOnePlus(b.Do(Sub, mantissa, b.Float(1)))
	log := b.Do(MulAdd, power, b.Float(math.Ln2), rest)

	notPositive := b.Do(IfEqual, x, zero, b.Float(math.Inf(-1)), b.Float(math.NaN()))
	return logarithm{b.Do(IfLess, zero, x, b.Do(IfLess, x, b.Float(math.Inf(1)), log, x), notPositive), power, rest}
}
