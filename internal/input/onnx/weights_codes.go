package onnx

import (
	"iter"
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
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
	for grouping := range groupings(w.Shape) {
		scales, zeros := shared(w, &grouping)
		if scales == nil {
			continue
		}
		for s := range storages(grouping, bits) {
			if coded, ok := wrap(w, s, scales, zeros); ok {
				return coded, true
			}
		}
		break
	}
	return safetensors.Coded{}, false
}

// storages yields the ways to hold codes of so many bits in a grouping, the smallest first.
// ONNX has no types for ternary and binary weights, so those may be among its smallest.
func storages(s safetensors.Storage, bits int) iter.Seq[safetensors.Storage] {
	mayPack := bits <= safetensors.AsInt4.Coding().Bits
	var types []safetensors.StoredType
	for _, c := range slices.Backward(safetensors.Codings) {
		if c.Type.IsByte() || c.Type.IsInteger() && mayPack {
			types = append(types, c.Type)
		}
	}
	packed := []int{s.Along}
	if s.Block == 0 {
		packed = append(packed, ir.AxesExcept(len(s.Shape), s.Along)...)
	}
	return func(yield func(safetensors.Storage) bool) {
		for _, s.Type = range types {
			for _, s.Along = range packed {
				if s.Check() == nil && !yield(s) {
					return
				}
			}
		}
	}
}

// groupings yields the ways in which elements may share scales, those with the fewest scales first.
func groupings(shape []int) iter.Seq[safetensors.Storage] {
	const shortestBlock = 2 // below which floats are smaller
	return func(yield func(safetensors.Storage) bool) {
		channels := append([]int{safetensors.NoAxis}, ir.AllAxes(len(shape))...)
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
	axes := scaleShape.NonUnitAxes()
	strides := shape.Strides()
	steps := scaleShape.Strides()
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
		scale := float32(w.Scale(i))
		zero := float32(w.Zero(i))
		group := groupOf(i)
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

// wrap moves the codes into the range of the stored type: by their zero points if that does, which spares those,
// or else by the middle of their own range.
func wrap(w term.Stored, s safetensors.Storage, scales, zeros []float32) (safetensors.Coded, bool) {
	if coded, ok := shifted(w, s, scales, zeros, nil); ok {
		return coded, true
	}
	bits, least := codesOf(w.Kind)
	middle := float32(least) + float32(int(1)<<(bits-1))
	rest := slices.Clone(zeros)
	for i := range rest {
		rest[i] -= middle
	}
	return shifted(w, s, scales, slices.Repeat([]float32{middle}, len(zeros)), rest)
}

// shifted returns the weight with its codes less a number for each group, if the stored type holds those.
func shifted(w term.Stored, s safetensors.Storage, scales, shifts, zeros []float32) (safetensors.Coded, bool) {
	least, greatest := s.Range()
	groupOf := groupsOf(&s)
	codes := make([]int8, ir.Dims(w.Shape...).Len())
	s.HasZeros, s.IsShort = zeros != nil, s.Type == safetensors.AsInt8
	for i := range codes {
		code := w.Code(i) - float64(shifts[groupOf(i)])
		if code < float64(least) || code > float64(greatest) || code != math.Trunc(code) {
			return safetensors.Coded{}, false
		}
		codes[i] = int8(code)
		s.IsShort = s.IsShort && math.Abs(code) <= safetensors.ShortLimit
	}
	coded, err := s.Wrap(codes, scales, zeros)
	return coded, err == nil
}
