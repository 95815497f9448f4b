package importer

import (
	"iter"
	"math"
	"slices"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file puts a quantised weight in the form of a weights file. The weight may have been transposed, cut and joined
// to others, so it looks at the elements to find which of them share a scale.

// inCodes returns a weight in its own codes, or false if it has none or no file could hold them. Vectors stay floats.
func inCodes(w term.Stored) (safetensors.Coded, bool) {
	bits, _ := codesOf(w.Kind)
	if bits == 0 || bits > ir.Int8.Bits() || len(w.Shape) < 2 {
		return safetensors.Coded{}, false
	}
	for s := range groupings(w.Shape) {
		if scales, zeros := shared(w, &s); scales != nil {
			s.Type = safetensors.AsInt4
			if bits > s.Type.Coding().Bits || s.Check() != nil {
				s.Type = safetensors.AsInt8
			}
			return wrap(w, &s, scales, zeros)
		}
	}
	return safetensors.Coded{}, false
}

// groupings yields the ways in which elements may share scales, those with the fewest scales first.
func groupings(shape []int) iter.Seq[safetensors.Storage] {
	const shortestBlock = 2 // below which floats are smaller
	return func(yield func(safetensors.Storage) bool) {
		channels := append([]int{safetensors.NoAxis}, ir.AxesExcept(len(shape))...)
		for _, axis := range channels {
			summed := 1 // as in the library's layers
			if axis == summed {
				summed = 0
			}
			if !yield(safetensors.Storage{Shape: shape, Axis: axis, Along: summed}) {
				return
			}
		}
		for block := slices.Max(shape) / 2; block >= shortestBlock; block-- {
			for _, axis := range channels {
				for along, size := range shape {
					if along != axis && size%block == 0 && !yield(safetensors.Storage{Shape: shape, Axis: axis, Along: along, Block: block}) {
						return
					}
				}
			}
		}
	}
}

// groupsOf returns the function that gives the position of each element's scale.
func groupsOf(s *safetensors.Storage) func(i int) int {
	shape, scaleShape := ir.Dims(s.Shape...), ir.Dims(s.ScaleShape()...)
	axes, strides, steps := scaleShape.NonUnitAxes(), shape.Strides(), scaleShape.Strides()
	for _, axis := range axes {
		strides[axis] *= shape[axis].Size / scaleShape[axis].Size
	}
	return func(i int) (group int) {
		for _, axis := range axes {
			group += i / strides[axis] % scaleShape[axis].Size * steps[axis]
		}
		return group
	}
}

// shared returns the scale and the zero point of each group, or nil if some group's elements do not agree on them.
func shared(w term.Stored, s *safetensors.Storage) (scales, zeros []float32) {
	groupOf := groupsOf(s)
	for i := range ir.Dims(w.Shape...).Len() {
		scale, zero, group := float32(w.Scale(i)), float32(w.Zero(i)), groupOf(i)
		if group == len(scales) { // groups are met in order
			scales = append(scales, scale)
			zeros = append(zeros, zero)
		}
		if scale != scales[group] || zero != zeros[group] {
			return nil, nil
		}
	}
	return scales, zeros
}

// wrap moves the codes into the range of the stored type: by their zero points if that does, which spares those.
func wrap(w term.Stored, s *safetensors.Storage, scales, zeros []float32) (safetensors.Coded, bool) {
	bits, least := codesOf(w.Kind)
	middle := float32(least) + float32(int(1)<<(bits-1))
	codes := shifted(w, s, zeros)
	if codes != nil {
		zeros = nil
	} else {
		codes = shifted(w, s, slices.Repeat([]float32{middle}, len(zeros)))
	}
	for i := range zeros {
		zeros[i] -= middle
	}
	s.HasZeros = zeros != nil
	s.IsShort = s.Type == safetensors.AsInt8 && !slices.ContainsFunc(codes, func(code int8) bool {
		return code < -safetensors.ShortLimit || code > safetensors.ShortLimit
	})
	coded, err := s.Wrap(codes, scales, zeros)
	return coded, err == nil
}

// shifted returns the codes less a number for each group, or nil if the stored type does not hold one of them.
func shifted(w term.Stored, s *safetensors.Storage, shifts []float32) []int8 {
	least, greatest := s.Range()
	groupOf, codes := groupsOf(s), make([]int8, ir.Dims(w.Shape...).Len())
	for i := range codes {
		code := w.Code(i) - float64(shifts[groupOf(i)])
		if code < float64(least) || code > float64(greatest) || code != math.Trunc(code) {
			return nil
		}
		codes[i] = int8(code)
	}
	return codes
}
