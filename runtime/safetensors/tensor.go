package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"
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

// Tensor is a named array.
type Tensor struct {
	Name  string
	DType DType
	Shape []int
	Data  []byte // little-endian elements in row-major order
}

// FromFloats returns an F32 tensor with a copy of values.
func FromFloats(name string, shape []int, values []float32) Tensor {
	data := make([]byte, 4*len(values))
	for i, value := range values {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(value))
	}
	return Tensor{name, F32, shape, data}
}

// isLittleEndian holds where memory spells numbers as the format does.
func isLittleEndian() bool { return binary.NativeEndian.Uint16([]byte{1, 0}) == 1 }

// overFloats is FromFloats for a tensor that may share the memory of values.
func overFloats(name string, shape []int, values []float32) Tensor {
	if !isLittleEndian() {
		return FromFloats(name, shape, values)
	}
	return Tensor{name, F32, shape, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))}
}

// InPlace returns Data as the float32s that it holds, or nil if this machine cannot read them where they lie.
func (t Tensor) InPlace() []float32 {
	start := unsafe.Pointer(unsafe.SliceData(t.Data))
	if t.DType != F32 || !isLittleEndian() || uintptr(start)%4 != 0 {
		return nil
	}
	return unsafe.Slice((*float32)(start), len(t.Data)/4)
}

// Values returns the elements, which may be the tensor's own memory.
func (t Tensor) Values() []float32 {
	values := t.InPlace()
	if values == nil {
		values = make([]float32, len(t.Data)/t.DType.Size())
		t.Floats(values)
	}
	return values
}

// Check returns an error unless the type, the shape and the data agree.
func (t Tensor) Check() error {
	// Counting in floating point cannot overflow, and is exact for every size that fits in memory.
	size := float64(t.DType.Size())
	if size == 0 {
		return fmt.Errorf("tensor %q has the unsupported type %q", t.Name, t.DType)
	}
	for _, length := range t.Shape {
		size *= float64(length)
	}
	if size != float64(len(t.Data)) {
		return fmt.Errorf("tensor %q is %s %s, which takes %.0f bytes, but it has %d",
			t.Name, t.DType, FormatShape(t.Shape), size, len(t.Data))
	}
	return nil
}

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

// Floats converts the elements into a slice of the tensor's size.
func (t Tensor) Floats(into []float32) {
	// The usual types of weights and of images get loops of their own.
	switch t.DType {
	case F32:
		data := t.Data[:4*len(into)]
		for i := range into {
			into[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i : 4*i+4]))
		}
	case U8:
		for i, value := range t.Data[:len(into)] {
			into[i] = float32(value)
		}
	default:
		for i := range into {
			into[i] = float32(t.At(i))
		}
	}
}

// widenHalf converts an IEEE 754 binary16 number.
func widenHalf(half uint16) float32 {
	sign, magnitude := uint32(half&0x8000)<<16, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // an infinity or NaN
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	// Scaling corrects the exponent's bias, and normalises subnormal numbers on the way.
	return math.Float32frombits(sign|magnitude) * 0x1p112
}

// FormatShape spells a shape as netc source and JSON both do: [3, 32, 32].
func FormatShape(shape []int) string {
	lengths := make([]string, len(shape))
	for i, length := range shape {
		lengths[i] = strconv.Itoa(length)
	}
	return "[" + strings.Join(lengths, ", ") + "]"
}
