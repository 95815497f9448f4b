package safetensors

import (
	"encoding/binary"
	"math"
)

// DType is the type of a tensor's elements, as the format spells it.
type DType string

// The element types that this package reads.
const (
	Bool DType = "BOOL"
	U8   DType = "U8"
	I8   DType = "I8"
	U16  DType = "U16"
	I16  DType = "I16"
	U32  DType = "U32"
	I32  DType = "I32"
	U64  DType = "U64"
	I64  DType = "I64"
	F16  DType = "F16"
	BF16 DType = "BF16"
	F32  DType = "F32"
	F64  DType = "F64"
)

// Size returns the bytes in one element, or 0 for a type that this package does not read.
func (d DType) Size() int {
	switch d {
	case Bool, U8, I8:
		return 1
	case U16, I16, F16, BF16:
		return 2
	case U32, I32, F32:
		return 4
	case U64, I64, F64:
		return 8
	}
	return 0
}

// IsFloat reports whether the elements are floating-point numbers.
func (d DType) IsFloat() bool { return d == F16 || d == BF16 || d == F32 || d == F64 }

// At returns the i'th element in row-major order.
func (t Tensor) At(i int) float64 {
	switch le := binary.LittleEndian; t.DType {
	case Bool, U8:
		return float64(t.Data[i])
	case I8:
		return float64(int8(t.Data[i]))
	case U16:
		return float64(le.Uint16(t.Data[2*i:]))
	case I16:
		return float64(int16(le.Uint16(t.Data[2*i:])))
	case U32:
		return float64(le.Uint32(t.Data[4*i:]))
	case I32:
		return float64(int32(le.Uint32(t.Data[4*i:])))
	case U64:
		return float64(le.Uint64(t.Data[8*i:]))
	case I64:
		return float64(int64(le.Uint64(t.Data[8*i:])))
	case F16:
		return float64(widenHalf(le.Uint16(t.Data[2*i:])))
	case BF16:
		return float64(math.Float32frombits(uint32(le.Uint16(t.Data[2*i:])) << 16))
	case F32:
		return float64(math.Float32frombits(le.Uint32(t.Data[4*i:])))
	default:
		return math.Float64frombits(le.Uint64(t.Data[8*i:]))
	}
}

// putFloats is the inverse of Tensor.Floats for the floats of Codings. A finite number that is too large becomes the largest.
func (d DType) putFloats(data []byte, values []float32) {
	for i, value := range values {
		switch d {
		case F16:
			binary.LittleEndian.PutUint16(data[2*i:], narrowHalf(value))
		case BF16:
			binary.LittleEndian.PutUint16(data[2*i:], narrowBrain(value))
		default:
			binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(value))
		}
	}
}
