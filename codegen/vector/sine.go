package vector

import (
	"math"
	"math/big"
)

// Sin returns sin(x).
func (b *Builder) Sin(x Value) Value { return b.sine(x, 0) }

// Cos returns cos(x).
func (b *Builder) Cos(x Value) Value { return b.sine(x, 0.5) }

// Angles from 2^farExponent up have too many half turns for their product with a part of π to be exact.
const farExponent = 13

// sine returns sin(x + phase·π).
func (b *Builder) sine(x Value, phase float64) Value {
	const piHigh, piMiddle = 3.140625, 0x1.fb4p-11
	x = b.Do(IfLess, b.Abs(x), b.Float(1<<farExponent), x, b.withinOneTurn(x))
	biased := b.Do(Add, b.Do(MulAdd, x, b.Float(1/math.Pi), b.Float(phase)), b.Float(rounder))
	halfTurns := b.Do(Sub, b.Do(Sub, biased, b.Float(rounder)), b.Float(phase))
	r := b.reduce(x, halfTurns, piHigh, piMiddle, math.Pi-piHigh-piMiddle)
	sine := b.Do(Mul, r, b.polynomial(b.Do(Mul, r, r), 1, -0.166666596, 0.00833306625, -0.00019809603, 2.60578079e-06))
	return b.Do(Xor, sine, b.Shift(ShiftLeft, biased, 31))
}

// withinOneTurn returns the angle from -π to π that a far one equals, by the method of Payne and Hanek.
// It counts in ticks, of which a turn has 2³², so that whole turns drop out as integers wrap.
func (b *Builder) withinOneTurn(x Value) Value {
	// |x| is a mantissa times a shift times the unit of its band, whose angle is known to 82 bits.
	const bandWidth = 29 // four cover all far exponents, and the shift fits an integer
	band := b.bandAt(farExponent)
	for exponent := farExponent + bandWidth; exponent <= exponentBias; exponent += bandWidth {
		for i, next := range b.bandAt(exponent) {
			band[i] = b.Do(IfLess, b.Abs(x), b.Float(math.Ldexp(1, exponent)), band[i], next)
		}
	}
	shift := b.Do(Mul, b.Do(And, x, b.Int(exponentMask)), band[inverseStart])
	high := b.Do(Mul, shift, band[highFraction])
	carry := b.Do(ToInt, high)
	whole := b.Do(IntAdd, b.Do(IntMul, b.Do(ToInt, shift), band[wholeTicks]), carry)
	fraction := b.Do(MulAdd, shift, band[lowFraction], b.Do(Sub, high, b.Do(ToFloat, carry)))

	mantissa := b.Do(Xor, b.Do(And, x, b.Int(signMask|fractionMask)), b.Float(1<<fractionBits))
	ticks := b.Do(IntAdd, b.Do(IntMul, b.Do(ToInt, mantissa), whole), b.Do(ToInt, b.Do(Mul, mantissa, fraction)))
	nanUnlessFinite := b.Do(Sub, x, x)
	return b.Do(MulAdd, b.Do(ToFloat, ticks), b.Float(2*math.Pi/(1<<32)), nanUnlessFinite)
}

// The constants of a band of exponents: the inverse of its first float, and that float's last place in ticks.
const (
	inverseStart = iota
	wholeTicks
	highFraction
	lowFraction
	bandConstants
)

// turnsInRadian is 1/2π.
var turnsInRadian, _ = new(big.Rat).SetString("0xa2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abp-226")

func (b *Builder) bandAt(exponent int) [bandConstants]Value {
	ticks := new(big.Rat).SetFloat64(math.Ldexp(1, exponent-fractionBits+32))
	ticks.Mul(ticks, turnsInRadian)
	whole := new(big.Int).Quo(ticks.Num(), ticks.Denom())
	fraction, _ := ticks.Sub(ticks, new(big.Rat).SetInt(whole)).Float64()
	high := float64(float32(fraction))
	return [...]Value{
		inverseStart: b.Float(math.Ldexp(1, -exponent)),
		wholeTicks:   b.Int(int32(whole.And(whole, big.NewInt(math.MaxUint32)).Int64())),
		highFraction: b.Float(high),
		lowFraction:  b.Float(fraction - high),
	}
}
