package engine

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/ir"
)

// This file turns a set's rows into those that package wire describes, and back. Each run-time axis is a slice.

const wordSize = 4

func varies(set data.Set) bool {
	return slices.ContainsFunc(set, func(c data.Column) bool { return c.Variable.Shape.Varies() })
}

// encodeRows overwrites a buffer with the rows. It returns where each ends, or only the first if the net fixes their size.
func encodeRows(buffer []byte, set data.Set) (raw []byte, ends []int64) {
	if !varies(set) {
		stride, start := wordSize*set.Width(), 0
		raw = slices.Grow(buffer[:0], stride*set.Rows())[:stride*set.Rows()]
		for _, column := range set {
			width := column.Width()
			for row := range column.Rows() {
				putWords(raw[row*stride+start:], column.Variable, column.Values[row*width:][:width])
			}
			start += wordSize * width
		}
		return raw, []int64{int64(stride)}
	}
	raw = buffer[:0]
	for row := range set.Rows() {
		for _, column := range set {
			raw = appendTensor(raw, column.Variable, column.Variable.Shape.Example(), column.Shape(row), column.Row(row))
		}
		ends = append(ends, int64(len(raw)))
	}
	return raw, ends
}

func appendTensor(raw []byte, v *ir.Variable, axes ir.Shape, sizes []int, values []float32) []byte {
	if !axes.Varies() {
		start := len(raw)
		raw = append(raw, make([]byte, wordSize*len(values))...)
		putWords(raw[start:], v, values)
		return raw
	}
	if axes[0].Varies() {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(sizes[0]))
	}
	for part := range slices.Chunk(values, len(values)/sizes[0]) {
		raw = appendTensor(raw, v, axes[1:], sizes[1:], part)
	}
	return raw
}

// decodeRows fills an empty set.
func decodeRows(raw []byte, set data.Set) {
	if !varies(set) {
		stride, start := wordSize*set.Width(), 0
		for i, column := range set {
			width, rows := column.Width(), len(raw)/stride
			set[i].Values = make([]float32, rows*width)
			for row := range rows {
				getWords(raw[row*stride+start:], column.Variable, set[i].Values[row*width:][:width])
			}
			start += wordSize * width
		}
		return
	}
	for len(raw) > 0 {
		for i := range set {
			v := set[i].Variable
			sizes, lengths := v.Shape.Example().Sizes(), raw // the first slice along each axis comes before any number
			for axis, dim := range v.Shape.Example() {
				if dim.Varies() {
					sizes[axis], lengths = int(binary.NativeEndian.Uint32(lengths)), lengths[wordSize:]
				}
			}
			raw = decodeTensor(raw, v, v.Shape.Example(), sizes, set[i].AddRow(sizes))
		}
	}
}

func decodeTensor(raw []byte, v *ir.Variable, axes ir.Shape, sizes []int, values []float32) []byte {
	if !axes.Varies() {
		getWords(raw, v, values)
		return raw[wordSize*len(values):]
	}
	if axes[0].Varies() {
		raw = raw[wordSize:]
	}
	for part := range slices.Chunk(values, len(values)/sizes[0]) {
		raw = decodeTensor(raw, v, axes[1:], sizes[1:], part)
	}
	return raw
}

// origin is the integer that stands for index 0 in generated code, where a named class keeps 0 for "not set".
func origin(v *ir.Variable) int32 { return int32(min(len(v.Names), 1)) }

func putWords(raw []byte, v *ir.Variable, values []float32) {
	for i, value := range values {
		word := math.Float32bits(value)
		if v.Type != ir.Float {
			word = uint32(int32(value) + origin(v))
		}
		binary.NativeEndian.PutUint32(raw[wordSize*i:], word)
	}
}

func getWords(raw []byte, v *ir.Variable, values []float32) {
	for i := range values {
		if word := binary.NativeEndian.Uint32(raw[wordSize*i:]); v.Type == ir.Float {
			values[i] = math.Float32frombits(word)
		} else {
			values[i] = float32(int32(word) - origin(v))
		}
	}
}
