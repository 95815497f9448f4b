package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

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

// FormatShape spells a shape as netc source and JSON both do: [3, 32, 32].
func FormatShape(shape []int) string {
	lengths := make([]string, len(shape))
	for i, length := range shape {
		lengths[i] = strconv.Itoa(length)
	}
	return "[" + strings.Join(lengths, ", ") + "]"
}
