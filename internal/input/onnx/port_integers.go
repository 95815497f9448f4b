package onnx

import (
	"math"
	"regexp"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file chooses how the net takes an input of integers.

// readIntegers declares what is known of such an input, and returns it for the graph to use.
func (z *sizer) readIntegers(p *port) *term.Term {
	span, isGiven := z.Ranges[p.name]
	if sample := z.sample(p.name); sample != nil && !isGiven {
		span = spanOf(*sample)
	}
	p.span = Range{min(span.Low, 0), span.High}
	own := typeOf(p.kind)
	switch {
	case isGiven && span.Low >= 0 && span.High < ir.MaxElements && p.meaning.names == nil:
		p.declared.Restrict(int(min(span.High, greatestOf(p.kind))) + 1)
	case p.meaning.count > 0:
		p.declared.Restrict(p.meaning.count)
	case greatestOf(p.kind) <= math.MaxUint16 && !own.IsSigned():
		p.declared.Restrict(int(greatestOf(p.kind)) + 1)
	case span.Low < 0:
		p.declared.AllowNegatives()
	}
	if classes := p.declared.Classes(); 0 < classes && classes <= ir.ExactIntegers {
		return p.declared.Read(ir.Float)
	}
	return p.declared.Read(own)
}

func greatestOf(k kind) float64 {
	if k == boolKind {
		return 1
	}
	return typeOf(k).Number(typeOf(k).Greatest())
}

// spanOf returns the least range that holds 0 and a tensor's elements.
func spanOf(t safetensors.Tensor) (span Range) {
	for i := range len(t.Data) / t.DType.Size() {
		span = Range{min(span.Low, t.At(i)), max(span.High, t.At(i))}
	}
	return span
}

var maskName = regexp.MustCompile(`(?i)mask`)

// narrowInputs gives 32 bits to the int64 inputs that can use no more: indices and masks. Vector code takes those.
func (c *converter) narrowInputs(source *term.Net) {
	indices := source.Indices()
	for _, p := range c.inputs {
		isNarrow := slices.Contains(indices, p.declared) || maskName.MatchString(p.name)
		if p.declared != nil && p.next == "" && p.kind == int64Kind && isNarrow && math.MinInt32 <= p.span.Low && p.span.High <= math.MaxInt32 {
			p.declared.Type = ir.Int
		}
	}
}

// castTo converts a node's first input. Double is float32 here, so integers that come back from it would have lost digits:
// their inputs become classes that a float holds, and a greater value is an error.
func (n *node) castTo(to kind) tensor {
	x := n.input(0)
	if x.kind != doubleKind || typeOf(to).Bits() < ir.Int.Bits() {
		return x.cast(to)
	}
	sources := x.base.Inputs()
	for _, p := range n.converter.inputs {
		switch {
		case !slices.Contains(sources, p.netName), typeOf(p.kind).Bits() < ir.Int.Bits(), p.next != "":
		case max(-p.span.Low, p.span.High) >= ir.ExactIntegers:
			panic(term.Refusef("%q reaches it through double, which the net holds as float32, and goes beyond %d", p.name, ir.ExactIntegers-1))
		case p.span.Low == 0:
			p.declared.Restrict(ir.ExactIntegers)
		}
	}
	return x.cast(to)
}

// pinned returns the numbers that the user has given for an input, in a shape.
func (z *sizer) pinned(p *port, shape ir.Shape) *term.Term {
	own := typeOf(p.kind)
	switch {
	case !own.IsInteger() || len(p.pin) != shape.Len():
		return z.b.Stored("", shape, slices.Clone(p.pin), false)
	case slices.Contains(z.sampled, p.name):
		return z.b.Integers("", shape, own, z.sample(p.name).IntegerAt)
	}
	return z.b.Integers("", shape, own, func(i int) int64 {
		x := p.pin[i]
		isExtreme := own == ir.Int64 && math.Abs(x) == 1<<63 // as the end of a slice is
		if !isExtreme && !(own.HoldsNumber(x) && math.Abs(x) < ir.ExactConstants) {
			panic(term.Refusef("--pin: %v is no %s, or has more digits than a flag keeps", x, own))
		}
		return own.Integer(x)
	})
}
