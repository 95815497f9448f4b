package emulator

import "math"

// roundings are the ways from a float to a whole number.
var roundings = map[string]func(float64) float64{
	"rni": math.RoundToEven,
	"rzi": math.Trunc,
	"rmi": math.Floor,
	"rpi": math.Ceil,
}

func defineConversions() {
	integerConversions[int8]("s8")
	integerConversions[uint8]("u8")
	integerConversions[int16]("s16")
	integerConversions[uint16]("u16")
	integerConversions[int32]("s32")
	integerConversions[uint32]("u32")
	integerConversions[int64]("s64")
	integerConversions[uint64]("u64")
	for name, round := range roundings {
		unary("cvt."+name+".f32.f32", func(a float32) float32 { return float32(round(float64(a))) })
		unary("cvt."+name+".f64.f64", round)
		unary("cvt."+name+".s32.f32", func(a float32) int32 { return saturate[int32](round(float64(a)), math.MinInt32, math.MaxInt32) })
		unary("cvt."+name+".s64.f32", func(a float32) int64 { return saturateTo64Bits(round(float64(a))) })
		unary("cvt."+name+".u32.f32", func(a float32) uint32 { return saturate[uint32](round(float64(a)), 0, math.MaxUint32) })
	}
	unary("cvt.sat.f32.f32", func(a float32) float32 { return saturate[float32](float64(a), 0, 1) })
	unary("cvt.f64.f32", func(a float32) float64 { return float64(a) })
	unary("cvt.rn.f32.f64", func(a float64) float32 { return float32(a) })

	unary("cvt.rna.tf32.f32", roundToTF32)
	unary("cvt.rn.bf16.f32", roundToBfloat16)
	binary("cvt.rn.bf16x2.f32", func(high, low float32) uint64 { return join(roundToBfloat16(low), roundToBfloat16(high)) })
	unary("cvt.f32.bf16", widenBfloat16)
}

// integerConversions defines those from one type. A result fills its register, which may be wider than its type.
func integerConversions[T integer](from string) {
	unary("cvt.s8."+from, func(a T) int64 { return int64(int8(a)) })
	unary("cvt.u8."+from, func(a T) int64 { return int64(uint8(a)) })
	unary("cvt.s16."+from, func(a T) int64 { return int64(int16(a)) })
	unary("cvt.u16."+from, func(a T) int64 { return int64(uint16(a)) })
	unary("cvt.s32."+from, func(a T) int64 { return int64(int32(a)) })
	unary("cvt.u32."+from, func(a T) int64 { return int64(uint32(a)) })
	unary("cvt.{s64,u64}."+from, func(a T) int64 { return int64(a) })
	unary("cvt.rn.f32."+from, func(a T) float32 { return float32(a) })
	unary("cvt.rn.f64."+from, func(a T) float64 { return float64(a) })
}

func saturate[T integer | float](a, least, greatest float64) T {
	if math.IsNaN(a) {
		return 0
	}
	return T(min(max(a, least), greatest))
}

// saturateTo64Bits turns a NaN into the least integer, where narrower conversions give zero.
func saturateTo64Bits(a float64) int64 {
	switch {
	case a >= math.MaxInt64:
		return math.MaxInt64
	case a > math.MinInt64:
		return int64(a)
	}
	return math.MinInt64
}

// tf32Dropped are the bits of a float32 that TF32 lacks.
const tf32Dropped = 1<<13 - 1

// roundToTF32 rounds ties away from zero.
func roundToTF32(a float32) uint32 {
	if isNaN(a) {
		return math.MaxInt32 &^ tf32Dropped
	}
	return (math.Float32bits(a) + (tf32Dropped+1)/2) &^ tf32Dropped
}

// roundToBfloat16 rounds ties to even.
func roundToBfloat16(a float32) uint16 {
	if isNaN(a) {
		return math.MaxInt16
	}
	bits := math.Float32bits(a)
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

func widenBfloat16(a uint16) float32 { return math.Float32frombits(uint32(a) << 16) }
