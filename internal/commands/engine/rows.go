package engine

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// This file turns a set's rows into those that package wire describes, and back. Each run-time axis is a slice.

const wordSize = 4 // of a slice's length

// element is a Go type that generated structs hold their numbers as. It converts count of a column's values, from start.
type element struct {
	size int
	put  func(raw []byte, c *data.Column, start, count int)
	get  func(raw []byte, c *data.Column, start, count int)
}

var (
	floatElement = element{
		size: 4,
		put:  func(raw []byte, c *data.Column, start, count int) { copy(raw, wire.Bytes(c.Values[start:][:count])) },
		get:  func(raw []byte, c *data.Column, start, count int) { copy(wire.Bytes(c.Values[start:][:count]), raw) },
	}
	namedClassElement = integerElement[int32](1) // 0 is "not set"

	elements = map[ir.Type]element{
		ir.Float: floatElement,
		ir.Int8:  integerElement[int8](0), ir.Int16: integerElement[int16](0), ir.Int: integerElement[int32](0), ir.Int64: integerElement[int64](0),
		ir.Uint8: integerElement[uint8](0), ir.Uint16: integerElement[uint16](0), ir.Uint32: integerElement[uint32](0), ir.Uint64: integerElement[uint64](0),
	}
)

// integerElement returns the element for which origin stands for 0.
func integerElement[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](origin T) element {
	size := int(unsafe.Sizeof(origin))
	return element{
		size: size,
		put: func(raw []byte, c *data.Column, start, count int) {
			for i := range count {
				*(*T)(unsafe.Pointer(&raw[i*size])) = T(c.Integer(start+i)) + origin
			}
		},
		get: func(raw []byte, c *data.Column, start, count int) {
			for i := range count {
				c.SetInteger(start+i, int64(*(*T)(unsafe.Pointer(&raw[i*size]))-origin))
			}
		},
	}
}

// elementOf returns the type of a variable's field in a generated struct.
func elementOf(v *ir.Variable) element {
	if v.Names != nil {
		return namedClassElement
	}
	return elements[v.FieldType()]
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
			return elements[ir.Int]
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
		stride := rowSize(set, elementOf)
		start := 0
		raw = slices.Grow(buffer[:0], stride*set.Rows())[:stride*set.Rows()]
		for _, column := range set {
			e := elementOf(column.Variable)
			width := column.Width()
			for row := range column.Rows() {
				e.put(raw[row*stride+start:], &column, row*width, width)
			}
			start += e.size * width
		}
		return raw, []int64{int64(stride)}
	}
	raw = buffer[:0]
	for row := range set.Rows() {
		for _, column := range set {
			raw = tensor{elementOf(column.Variable), &column}.appendTo(raw, column.Variable.Shape.Example(), column.Shape(row), column.Start(row))
		}
		ends = append(ends, int64(len(raw)))
	}
	return raw, ends
}

// tensor converts the values of a column that have some sizes, from start.
type tensor struct {
	element
	column *data.Column
}

func (t tensor) appendTo(raw []byte, axes ir.Shape, sizes []int, start int) []byte {
	if len(axes) > 0 && axes[0].Varies() {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(sizes[0]))
	}
	if !hasInnerSlices(axes) {
		end := len(raw)
		raw = append(raw, make([]byte, t.size*volume(sizes))...)
		t.put(raw[end:], t.column, start, volume(sizes))
		return raw
	}
	for i := range sizes[0] {
		raw = t.appendTo(raw, axes[1:], sizes[1:], start+i*volume(sizes[1:]))
	}
	return raw
}

func volume(sizes []int) int { return ir.Dims(sizes...).Len() }

func hasInnerSlices(axes ir.Shape) bool { return len(axes) > 1 && axes[1:].Varies() }

func decodeRows(raw []byte, variables []*ir.Variable) data.Set {
	set := data.NewSet(variables)
	if !varies(set) {
		stride := rowSize(set, elementOf)
		start := 0
		rows := len(raw) / stride
		for i, column := range set {
			e := elementOf(column.Variable)
			width := column.Width()
			set[i].Values = make([]float32, rows*width)
			for row := range rows {
				e.get(raw[row*stride+start:], &set[i], row*width, width)
			}
			start += e.size * width
		}
		return set
	}
	for len(raw) > 0 {
		for i, v := range variables {
			axes := v.Shape.Example()
			sizes := sizesAt(raw, axes)
			start := len(set[i].Values)
			set[i].AddRow(sizes)
			raw = tensor{elementOf(v), &set[i]}.decode(raw, axes, sizes, start)
		}
	}
	return set
}

// sizesAt returns those of the tensor at the start of raw, where the first slice along each axis comes before any number.
func sizesAt(raw []byte, axes ir.Shape) []int {
	sizes := axes.Sizes()
	for axis, dim := range axes {
		if dim.Varies() && slices.Contains(sizes[:axis], 0) {
			sizes[axis] = 0 // there is no such slice
		} else if dim.Varies() {
			sizes[axis] = int(binary.NativeEndian.Uint32(raw))
			raw = raw[wordSize:]
		}
	}
	return sizes
}

func (t tensor) decode(raw []byte, axes ir.Shape, sizes []int, start int) []byte {
	if len(axes) > 0 && axes[0].Varies() {
		raw = raw[wordSize:]
	}
	if !hasInnerSlices(axes) {
		t.get(raw, t.column, start, volume(sizes))
		return raw[t.size*volume(sizes):]
	}
	for i := range sizes[0] {
		raw = t.decode(raw, axes[1:], sizes[1:], start+i*volume(sizes[1:]))
	}
	return raw
}
