package term

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file lets a constant remember the few bits that it came from, however it is moved.

// Kind is the type of a model's own tensor.
type Kind = safetensors.DType

// coding says what a model holds for some elements: narrow floats, or integers with (code - zero) * scale.
type coding struct {
	kind  Kind
	parts []elements // the codes, the scales and the zero points, of each element; none for floats
}

// moved returns the coding of elements that have been rearranged. A nil one stays nil.
func (c *coding) moved(move func(elements) elements) *coding {
	if c == nil {
		return nil
	}
	moved := &coding{kind: c.kind}
	for _, part := range c.parts {
		moved.parts = append(moved.parts, move(part.unlisted()))
	}
	return moved
}

// joinedCoding is interleaved for the parts' coding, or nil unless they have the same kind.
func joinedCoding(rows int, parts []elements) *coding {
	first := parts[0].coding
	if slices.ContainsFunc(parts, func(part elements) bool { return part.coding == nil || part.coding.kind != first.kind }) {
		return nil
	}
	joined := &coding{kind: first.kind}
	for k := range first.parts {
		column := make([]elements, len(parts))
		for i, part := range parts {
			column[i] = part.coding.parts[k].unlisted()
		}
		joined.parts = append(joined.parts, interleaved(rows, column))
	}
	return joined
}

// HeldAs notes that a new constant's floats are all of a narrower kind.
func (x *Term) HeldAs(kind Kind) { x.values.coding = &coding{kind: kind} }

// decoded is Dequantise for constants.
func (x *Term) decoded(scale, zero *Term, kind Kind) *Term {
	stretched := func(y *Term) elements {
		if value, ok := y.Uniform(); ok {
			return repeated(x.values.count, value)
		}
		return y.values.unlisted().strided(x.Shape, 0, stretchSteps(y.Shape, len(x.Shape)))
	}
	codes := x.values
	scales := stretched(scale)
	zeros := stretched(zero)
	values := found(codes.count, func(i int) float64 { return asNumber(float64(float32((codes.at(i) - zeros.at(i)) * scales.at(i)))) })
	values.coding = &coding{kind, []elements{codes, scales, zeros}}
	return x.b.fresh(Term{op: opConstant, Shape: x.Shape, values: values, Label: x.Label, learned: true})
}

// stored returns a constant as a weight.
func (x *Term) stored(name string) Stored {
	s := Stored{Name: name, Shape: x.Shape.Sizes(), At: x.values.at}
	c := x.values.coding
	if c != nil {
		s.Kind = c.kind
	}
	if c != nil && c.parts != nil {
		s.Code = c.parts[0].at
		s.Scale = c.parts[1].at
		s.Zero = c.parts[2].at
	}
	return s
}

// Unpack returns the codes of so many bits that a constant's bytes hold along its last axis, each byte's lowest first.
func (x *Term) Unpack(bits int) *Term {
	perByte := ir.Uint8.Bits() / bits
	last := len(x.Shape) - 1
	shape := x.Shape.With(last, x.Shape[last].Size*perByte)
	return x.b.InFile(x.Label, shape, func(i int) float64 { return float64(BitField(byte(x.values.at(i/perByte)), i, bits)) }, false)
}

// BitField returns code i of a run of codes of so many bits, given the byte that holds it.
func BitField(holder byte, i, bits int) int { return int(holder) >> (i * bits % 8) & (1<<bits - 1) }
