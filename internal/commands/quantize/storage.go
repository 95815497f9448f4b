package quantize

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// wider has the type for a matrix that another cannot hold, or would not make smaller.
var wider = map[safetensors.StoredType]safetensors.StoredType{
	safetensors.AsBinary:  safetensors.AsTernary,
	safetensors.AsTernary: safetensors.AsInt4,
	safetensors.AsInt4:    safetensors.AsInt8,
	safetensors.AsInt8:    safetensors.AsFloat32,
	safetensors.AsFloat16: safetensors.AsFloat32,
}

const greatestFloat16 = 65504

// storage returns the narrowest form of the matrix, from a type upwards.
func (m *matrix) storage(t safetensors.StoredType) safetensors.Storage {
	s := safetensors.Storage{Type: t, Shape: m.Shape.Sizes()}
	fits := true
	switch {
	case t.IsInteger():
		s.Axis, s.Along = m.axis, m.along
		if t == safetensors.AsInt4 {
			s.Block = blockOf(s.Shape[s.Along], nibbleBlock)
		}
		fits = s.Check() == nil && sizeOf(&s) < m.Shape.Len()*ir.Float.Size()
	case t == safetensors.AsFloat16:
		values := m.values()
		fits = slices.Min(values) >= -greatestFloat16 && slices.Max(values) <= greatestFloat16
	}
	if !fits {
		return m.storage(wider[t])
	}
	return s
}

// takesBytes reports whether the matrix can have a rounding of its input, which only one of int8 gains from.
func (m *matrix) takesBytes() bool {
	return m.products != nil && m.storage(safetensors.AsInt8).Type == safetensors.AsInt8
}

// blockOf returns the even length nearest to an ideal that cuts an axis into several blocks, or 0 if none is near.
func blockOf(length, ideal int) (best int) {
	const shortest, longest = 16, 128
	for block := longest; block >= shortest; block -= 2 {
		if length%block == 0 && (best == 0 || ints.Abs(block-ideal) < ints.Abs(best-ideal)) {
			best = block
		}
	}
	if best == length {
		return 0
	}
	return best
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
