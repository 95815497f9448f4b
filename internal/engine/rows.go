package engine

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/ir"
)

// This file turns a set's rows into those that package wire describes, and back. Each run-time axis is a slice.

const wordSize = 4 // of a slice's length

// element is a Go type that generated structs hold their numbers as.
type element struct {
	size int
	put  func(raw []byte, values []float32)
	get  func(raw []byte, values []float32)
}

var (
	floatElement = element{
		size: 4,
		put:  func(raw []byte, values []float32) { copy(raw, wire.Bytes(values)) },
		get:  func(raw []byte, values []float32) { copy(wire.Bytes(values), raw) },
	}
	namedClassElement = integerElement[int32](1) // 0 is "not set"
	byteElement       = integerElement[byte](0)
	int32Element      = integerElement[int32](0)
)

// integerElement returns the element for which origin stands for 0.
func integerElement[T byte | int32](origin T) element {
	size := int(unsafe.Sizeof(origin))
	return element{
		size: size,
		put: func(raw []byte, values []float32) {
			for i, value := range values {
				*(*T)(unsafe.Pointer(&raw[i*size])) = T(value) + origin
			}
		},
		get: func(raw []byte, values []float32) {
			for i := range values {
				values[i] = float32(*(*T)(unsafe.Pointer(&raw[i*size])) - origin)
			}
		},
	}
}

// elementOf returns the type of a variable's field in a generated struct.
func elementOf(v *ir.Variable) element {
	switch {
	case v.Type == ir.Float:
		return floatElement
	case v.Names != nil:
		return namedClassElement
	case v.IsByte:
		return byteElement
	}
	return int32Element
}

// widened returns the encoded rows of a set with no number narrower than a word.
// Weights files and checkpoints record a digest of that, which must not depend on how Go holds a field.
func widened(raw []byte, set data.Set) []byte {
	isNarrow := func(v *ir.Variable) bool { return elementOf(v).size < wordSize }
	if !slices.ContainsFunc(set.Variables(), isNarrow) {
		return raw
	}
	wide, _ := encodeRows(nil, set, func(v *ir.Variable) element {
		if isNarrow(v) {
			return int32Element
		}
		return elementOf(v)
	})
	return wide
}

func varies(set data.Set) bool {
	return slices.ContainsFunc(set, func(c data.Column) bool { return c.Variable.Shape.Varies() })
}

// rowSize returns the bytes of a row that has no run-time axes.
func rowSize(set data.Set, elementOf func(*ir.Variable) element) (size int) {
	for _, column := range set {
		size += elementOf(column.Variable).size * column.Width()
	}
	return size
}

// encodeRows overwrites a buffer with the rows. It returns where each ends, or only the first if the net fixes their size.
func encodeRows(buffer []byte, set data.Set, elementOf func(*ir.Variable) element) (raw []byte, ends []int64) {
	if !varies(set) {
		stride, start := rowSize(set, elementOf), 0
		raw = slices.Grow(buffer[:0], stride*set.Rows())[:stride*set.Rows()]
		for _, column := range set {
			e, width := elementOf(column.Variable), column.Width()
			for row := range column.Rows() {
				e.put(raw[row*stride+start:], column.Values[row*width:][:width])
			}
			start += e.size * width
		}
		return raw, []int64{int64(stride)}
	}
	raw = buffer[:0]
	for row := range set.Rows() {
		for _, column := range set {
			raw = appendTensor(raw, elementOf(column.Variable), column.Variable.Shape.Example(), column.Shape(row), column.Row(row))
		}
		ends = append(ends, int64(len(raw)))
	}
	return raw, ends
}

func appendTensor(raw []byte, e element, axes ir.Shape, sizes []int, values []float32) []byte {
	if len(axes) > 0 && axes[0].Varies() {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(sizes[0]))
	}
	if !hasInnerSlices(axes) {
		start := len(raw)
		raw = append(raw, make([]byte, e.size*len(values))...)
		e.put(raw[start:], values)
		return raw
	}
	for part := range slices.Chunk(values, len(values)/sizes[0]) {
		raw = appendTensor(raw, e, axes[1:], sizes[1:], part)
	}
	return raw
}

func hasInnerSlices(axes ir.Shape) bool { return len(axes) > 1 && axes[1:].Varies() }

func decodeRows(raw []byte, variables []*ir.Variable) data.Set {
	set := data.NewSet(variables)
	if !varies(set) {
		stride, start := rowSize(set, elementOf), 0
		rows := len(raw) / stride
		for i, column := range set {
			e, width := elementOf(column.Variable), column.Width()
			set[i].Values = make([]float32, rows*width)
			for row := range rows {
				e.get(raw[row*stride+start:], set[i].Values[row*width:][:width])
			}
			start += e.size * width
		}
		return set
	}
	for len(raw) > 0 {
		for i, v := range variables {
			axes := v.Shape.Example()
			sizes := sizesAt(raw, axes)
			raw = decodeTensor(raw, elementOf(v), axes, sizes, set[i].AddRow(sizes))
		}
	}
	return set
}

// sizesAt returns those of the tensor at the start of raw, where the first slice along each axis comes before any number.
func sizesAt(raw []byte, axes ir.Shape) []int {
	sizes := axes.Sizes()
	for axis, dim := range axes {
		if dim.Varies() {
			sizes[axis] = int(binary.NativeEndian.Uint32(raw))
			raw = raw[wordSize:]
		}
	}
	return sizes
}

func decodeTensor(raw []byte, e element, axes ir.Shape, sizes []int, values []float32) []byte {
	if len(axes) > 0 && axes[0].Varies() {
		raw = raw[wordSize:]
	}
	if !hasInnerSlices(axes) {
		e.get(raw, values)
		return raw[e.size*len(values):]
	}
	for part := range slices.Chunk(values, len(values)/sizes[0]) {
		raw = decodeTensor(raw, e, axes[1:], sizes[1:], part)
	}
	return raw
}
