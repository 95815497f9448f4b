package quantize

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Policies go by the bits that a code takes, so they hold for every integer type.
const byteBits, nibbleBits = 8, 4

// wider returns the type for a matrix that another cannot hold, or would not make smaller.
func wider(t safetensors.StoredType) safetensors.StoredType {
	for _, c := range slices.Backward(safetensors.Codings) {
		if c.Bits > t.Coding().Bits && c.Type.IsInteger() {
			return c.Type
		}
	}
	return safetensors.AsFloat32
}

const greatestFloat16 = 65504

// storage returns the narrowest form of the matrix, from a type upwards.
func (m *matrix) storage(t safetensors.StoredType) safetensors.Storage {
	s := safetensors.Storage{Type: t, Shape: m.Shape.Sizes()}
	fits := true
	switch {
	case t.IsInteger():
		s.Axis, s.Along = m.axis, m.along
		if t.Coding().Bits == nibbleBits {
			s.Block = blockOf(s.Shape[s.Along], nibbleBlock)
		}
		fits = s.Check() == nil && sizeOf(&s) < m.Shape.Len()*ir.Float.Size()
	case t == safetensors.AsFloat16:
		values := m.values()
		fits = slices.Min(values) >= -greatestFloat16 && slices.Max(values) <= greatestFloat16
	}
	if !fits {
		return m.storage(wider(t))
	}
	return s
}

// takesBytes reports whether the matrix can have a rounding of its input, which only one of int8 gains from.
func (m *matrix) takesBytes() bool {
	return m.products != nil && m.storage(safetensors.AsInt8).Type == safetensors.AsInt8
}

// blockOf returns the length nearest to an ideal that cuts an axis into several blocks, or 0 if none is near.
// It is a multiple of 8 if it can be, since such blocks of nibbles fill words, and else even.
func blockOf(length, ideal int) int {
	const shortest, longest = 16, 128
	distance := func(block int) float64 { return math.Abs(math.Log(float64(block) / float64(ideal))) }
	for _, step := range []int{8, 2} {
		best := 0
		for block := longest; block >= shortest; block -= step {
			if length%block == 0 && distance(block) < distance(best) {
				best = block
			}
		}
		if best == length {
			return 0
		}
		if best > 0 {
			return best
		}
	}
	return 0
}

// sizeOf returns the bytes of a weight with its scales.
func sizeOf(s *safetensors.Storage) int {
	if !s.Type.IsInteger() {
		return s.Bytes()
	}
	return s.Bytes() + ir.Dims(s.ScaleShape()...).Len()*ir.Float.Size()
}

// channels returns where each channel of the matrix starts, and its elements from there, with the axis along outermost.
// So the elements of a block are neighbours.
func (m *matrix) channels() (starts, within []int) {
	offsets := func(axes ...int) []int {
		at := ir.Affine{Steps: m.Shape.Strides()}.After(ir.Embed(len(m.Shape), axes), len(axes))
		return at.Over(m.Shape.Pick(axes))
	}
	return offsets(m.axis), offsets(append([]int{m.along}, ir.AxesExcept(len(m.Shape), m.axis, m.along)...)...)
}
