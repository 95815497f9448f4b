package vector

import "math"

// Pow returns x to the power of y, with the special cases of C's pow.
func (b *Builder) Pow(x, y Value) Value {
	zero, one, inf := b.Float(0), b.Float(1), b.Float(math.Inf(1))
	if base, ok := b.constant(x); ok && base > 0 && base != 1 && !math.IsInf(base, 1) {
		power := math.Round(math.Log2(base))
		return b.raise(logarithm{b.Float(math.Log(base)), b.Float(power), b.Float(math.Log(base / math.Exp2(power)))}, y)
	}
	if exponent, ok := b.constant(y); ok && exponent != math.Floor(exponent) {
		return b.raise(b.logarithm(b.Do(IfEqual, b.Abs(x), inf, inf, x)), y)
	}
	magnitude := b.Do(IfEqual, b.Abs(x), one, one, b.raise(b.logarithm(b.Abs(x)), y))
	half := b.Do(Mul, y, b.Float(0.5))
	ofWhole := b.Do(IfEqual, b.Do(Floor, half), half, magnitude, b.withSignOf(x, magnitude))
	ofFraction := b.Do(IfLess, x, zero, b.Do(IfEqual, b.Abs(x), inf, magnitude, b.Float(math.NaN())), magnitude)
	return b.Do(IfEqual, y, zero, one, b.Do(IfEqual, b.Do(Floor, y), y, ofWhole, ofFraction))
}

// raise returns e^(y·log). The powers of two cancel before they are rounded, so those of 2 itself are exact.
func (b *Builder) raise(log logarithm, y Value) Value {
	rough := b.Do(Mul, y, log.whole)
	return b.exponential(rough, 1, func(held, n Value) Value {
		r := b.Do(NegMulAdd, b.Do(NegMulAdd, y, log.power, n), b.Float(math.Ln2), b.Do(Mul, y, log.rest))
		zeroOrNaN := b.Do(Sub, held, held)
		return b.Do(IfEqual, held, rough, r, zeroOrNaN)
	})
}
