package safetensors

import (
	"math"
)

const floatInfinity = 0x7f800000

// widenHalf converts an IEEE 754 binary16 number.
func widenHalf(half uint16) float32 {
	sign, magnitude := uint32(half&0x8000)<<16, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // an infinity or NaN
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	// Scaling corrects the exponent's bias, and normalises subnormal numbers on the way.
	return math.Float32frombits(sign|magnitude) * 0x1p112
}

// narrowBrain converts to bfloat16, which is the upper half of a float32.
func narrowBrain(value float32) uint16 {
	const infinity = 0x7f80
	sign, magnitude := splitSign(value)
	if magnitude >= floatInfinity {
		return sign | narrowNotFinite(magnitude, infinity)
	}
	return sign | uint16(min(shiftToEven(magnitude, 16), infinity-1))
}

// narrowHalf converts to an IEEE 754 binary16 number.
func narrowHalf(value float32) uint16 {
	const (
		infinity    = 0x7c00
		rebias      = (127 - 15) << 23
		leastNormal = rebias + 1<<23
	)
	sign, magnitude := splitSign(value)
	switch {
	case magnitude >= floatInfinity:
		return sign | narrowNotFinite(magnitude, infinity)
	case magnitude < leastNormal:
		return sign | uint16(math.RoundToEven(float64(math.Float32frombits(magnitude))*0x1p24))
	}
	return sign | uint16(min(shiftToEven(magnitude-rebias, 13), infinity-1))
}

// narrowNotFinite returns a format's infinity or, with the first bit of the mantissa too, its quiet NaN.
func narrowNotFinite(magnitude uint32, infinity uint16) uint16 {
	if magnitude == floatInfinity {
		return infinity
	}
	return infinity | infinity>>1
}

func splitSign(value float32) (sign uint16, magnitude uint32) {
	bits := math.Float32bits(value)
	return uint16(bits>>16) & 0x8000, bits &^ (1 << 31)
}

// shiftToEven drops some low bits, and rounds a tie to even.
func shiftToEven(x uint32, bits int) uint32 { return (x + 1<<(bits-1) - 1 + x>>bits&1) >> bits }
