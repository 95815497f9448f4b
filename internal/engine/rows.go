package engine

import (
	"encoding/binary"
	"math"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/ir"
)

// This file turns a set's rows into those that package wire describes, and back. Each run-time axis is a slice.

// rowOffsets returns where each row starts, and then where the last ends.
func rowOffsets(set data.Set) []int {
	offsets := make([]int, set.Rows()+1)
	for row := range set.Rows() {
		words := 0
		for _, column := range set {
			count, sizes := 1, column.Shape(row)
			for axis, dim := range column.Variable.Shape.Example() {
				if dim.Varies() {
					words += count
				}
				count *= sizes[axis]
			}
			words += count
		}
		offsets[row+1] = offsets[row] + 4*words
	}
	return offsets
}

func appendRow(raw []byte, set data.Set, row int) []byte {
	for _, column := range set {
		v := column.Variable
		raw = appendTensor(raw, v.Type, v.Shape.Example(), column.Shape(row), column.Row(row))
	}
	return raw
}

func appendTensor(raw []byte, t ir.Type, axes ir.Shape, sizes []int, values []float32) []byte {
	if !axes.Varies() {
		for _, value := range values {
			bits := math.Float32bits(value)
			if t != ir.Float {
				bits = uint32(int32(value))
			}
			raw = binary.NativeEndian.AppendUint32(raw, bits)
		}
		return raw
	}
	if axes[0].Varies() {
		raw = binary.NativeEndian.AppendUint32(raw, uint32(sizes[0]))
	}
	for i, width := 0, len(values)/sizes[0]; i < sizes[0]; i++ {
		raw = appendTensor(raw, t, axes[1:], sizes[1:], values[i*width:][:width])
	}
	return raw
}

// decodeRow adds the row at the start of raw to the set, and returns the rest.
func decodeRow(raw []byte, set data.Set) []byte {
	for i := range set {
		v := set[i].Variable
		sizes, lengths := v.Shape.Example().Sizes(), raw // the first slice along each axis comes before any number
		for axis, dim := range v.Shape.Example() {
			if dim.Varies() {
				sizes[axis], lengths = int(binary.NativeEndian.Uint32(lengths)), lengths[4:]
			}
		}
		raw = decodeTensor(raw, v.Type, v.Shape.Example(), sizes, set[i].AddRow(sizes))
	}
	return raw
}

func decodeTensor(raw []byte, t ir.Type, axes ir.Shape, sizes []int, values []float32) []byte {
	if !axes.Varies() {
		for i := range values {
			if bits := binary.NativeEndian.Uint32(raw[4*i:]); t == ir.Float {
				values[i] = math.Float32frombits(bits)
			} else {
				values[i] = float32(int32(bits))
			}
		}
		return raw[4*len(values):]
	}
	if axes[0].Varies() {
		raw = raw[4:]
	}
	for i, width := 0, len(values)/sizes[0]; i < sizes[0]; i++ {
		raw = decodeTensor(raw, t, axes[1:], sizes[1:], values[i*width:][:width])
	}
	return raw
}
