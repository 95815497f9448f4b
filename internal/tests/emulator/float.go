package emulator

import "math"

func defineFloats() {
	floatArithmetic[float32]("f32")
	floatArithmetic[float64]("f64")
	unary("testp.finite.f32", func(a float32) bool { return abs(a) <= math.MaxFloat32 })
	unary("testp.notanumber.f32", isNaN[float32])

	// The bounds are those that the PTX ISA states for each instruction.
	const ulp = 0x1p-23
	approximate("ex2", math.Exp2, errorBound{relative: 2 * ulp})
	approximate("lg2", math.Log2, errorBound{relative: 0x1p-22, absolute: 0x1p-22})
	approximate("rcp", func(a float64) float64 { return 1 / a }, errorBound{relative: ulp})
	approximate("sqrt", math.Sqrt, errorBound{relative: ulp})
	approximate("rsqrt", func(a float64) float64 { return 1 / math.Sqrt(a) }, errorBound{relative: math.Exp2(-22.9)})
	approximate("tanh", math.Tanh, errorBound{relative: 0x1p-11})
	approximate("sin", math.Sin, errorBound{absolute: math.Exp2(-20.5)})
	approximate("cos", math.Cos, errorBound{absolute: math.Exp2(-20.5)})

	divide := func(a, b float32) float32 { return errorBound{relative: 2 * ulp}.disturb(float64(a) / float64(b)) }
	binary("div.full.f32", divide)
	binary("div.approx.f32", func(a, b float32) float32 {
		if abs(b) > 0x1p126 { // the reciprocal underflows
			return a * float32(math.Copysign(0, float64(b)))
		}
		return divide(a, b)
	})
}

func floatArithmetic[T float](types string) {
	binary("add{,.rn}."+types, func(a, b T) T { return a + b })
	binary("sub{,.rn}."+types, func(a, b T) T { return a - b })
	binary("mul{,.rn}."+types, func(a, b T) T { return a * b })
	binary("div.rn."+types, func(a, b T) T { return a / b })
	ternary("{fma,mad}.rn."+types, func(a, b, c T) T { return T(math.FMA(float64(a), float64(b), float64(c))) })
	unary("rcp.rn."+types, func(a T) T { return 1 / a })
	unary("sqrt.rn."+types, func(a T) T { return T(math.Sqrt(float64(a))) })
	unary("neg."+types, func(a T) T { return -a })
	unary("abs."+types, abs[T])
	binary("copysign."+types, func(sign, magnitude T) T { return T(math.Copysign(float64(magnitude), float64(sign))) })

	least := func(a, b T) T { return min(a, b) }
	greatest := func(a, b T) T { return max(a, b) }
	binary("min.NaN."+types, least)
	binary("max.NaN."+types, greatest)
	binary("min."+types, ignoringNaN(least))
	binary("max."+types, ignoringNaN(greatest))

	orderedComparisons[T](types)
	unordered := func(a, b T) bool { return isNaN(a) || isNaN(b) }
	comparison("nan", types, unordered)
	comparison("num", types, func(a, b T) bool { return !unordered(a, b) })
	comparison("equ", types, func(a, b T) bool { return a == b || unordered(a, b) })
	comparison("neu", types, func(a, b T) bool { return a != b })
	comparison("ltu", types, func(a, b T) bool { return a < b || unordered(a, b) })
	comparison("leu", types, func(a, b T) bool { return a <= b || unordered(a, b) })
	comparison("gtu", types, func(a, b T) bool { return a > b || unordered(a, b) })
	comparison("geu", types, func(a, b T) bool { return a >= b || unordered(a, b) })
}

func abs[T float](a T) T { return T(math.Abs(float64(a))) }

func isNaN[T float](a T) bool { return math.IsNaN(float64(a)) }

func ignoringNaN[T float](f func(a, b T) T) func(a, b T) T {
	return func(a, b T) T {
		switch {
		case isNaN(a):
			return b
		case isNaN(b):
			return a
		}
		return f(a, b)
	}
}

func approximate(opcode string, exact func(float64) float64, bound errorBound) {
	f := func(a float32) float32 { return bound.disturb(exact(float64(a))) }
	unary(opcode+".approx.f32", f)
	unary(opcode+".approx.ftz.f32", func(a float32) float32 { return flushSubnormal(f(flushSubnormal(a))) })
}

func flushSubnormal(a float32) float32 {
	if abs(a) < 0x1p-126 {
		return a * 0
	}
	return a
}

// An errorBound allows the greater of its two errors.
type errorBound struct{ relative, absolute float64 }

// disturb adds an error that depends only on the exact value. It leaves half the bound to the final rounding, and
// spares zeros, infinities and powers of two, as tables in hardware do.
func (e errorBound) disturb(exact float64) float32 {
	bits := math.Float64bits(exact)
	if bits<<12 == 0 {
		return float32(exact)
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	noise := float64(int64(bits*goldenRatio)) * 0x1p-64
	return float32(exact + noise*max(e.relative*math.Abs(exact), e.absolute))
}
