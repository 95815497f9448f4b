package onnx

import (
	"strconv"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/runtime/safetensors"
)

// This file converts between numbers and codes. Every quantised operator becomes its float one between such
// conversions, which the compiler makes integer arithmetic of.

// grid says what codes stand for: (code - zero) * scale. Both broadcast against the codes.
type grid struct{ scale, zero tensor }

// grid reads a scale and a zero point for x, of which either may be left out.
func (n *node) grid(x tensor, scale, zero, axis int) grid {
	return grid{n.parameter(scale, 1).shapedFor(x, axis), n.parameter(zero, 0).shapedFor(x, axis)}
}

// parameter returns a scale or a zero point as floats.
func (n *node) parameter(i int, otherwise float64) tensor {
	if !n.has(i) {
		return plain(n.b.Scalar(otherwise), floatKind)
	}
	return n.input(i).cast(floatKind)
}

// shapedFor shapes a scale or a zero point, which is one for all of x, one for each index along an axis, or shaped already.
func (t tensor) shapedFor(x tensor, axis int) tensor {
	switch {
	case t.atoms.Len() == 1 && t.batch() == unbatched:
		return t.reshape(nil)
	case t.rank() == 1:
		return t.alongAxis(x.axis(axis), x.rank())
	}
	return t
}

// inBlocks repeats each element of a scale or a zero point for a block of x along an axis.
func (t tensor) inBlocks(x tensor, axis, block int) tensor {
	if t.rank() == 0 {
		return t
	}
	if t.rank() != x.rank() || block < 1 || t.length(axis) != (x.length(axis)+block-1)/block {
		panic(term.Refusef("%s does not have a number for each block of %d along axis %d of %s", t, block, axis, x))
	}
	repeated := t.unsqueeze(axis + 1)
	shape := repeated.shape()
	shape[axis+1] = term.Fixed(min(block, x.length(axis)))
	return repeated.expand(shape).merge(axis, axis+2).run(axis, 0, x.length(axis))
}

func (g grid) inBlocks(x tensor, axis, block int) grid {
	return grid{g.scale.inBlocks(x, axis, block), g.zero.inBlocks(x, axis, block)}
}

// linearGrid reads the grid of QuantizeLinear or DequantizeLinear.
func (n *node) linearGrid() grid {
	x := n.input(0)
	axis := n.int("axis", 1)
	g := n.grid(x, 1, 2, axis)
	if block := n.int("block_size", 0); block > 0 {
		return g.inBlocks(x, x.axis(axis), block)
	}
	return g
}

// convert applies a conversion of terms to x, in a frame that the grid shares.
func (g grid) convert(x tensor, conversion func(x, scale, zero *term.Term) *term.Term) tensor {
	if g.scale.rank() == 0 && g.zero.rank() == 0 {
		return x.with(conversion(x.base, g.scale.whole(), g.zero.whole()))
	}
	f, terms := align([]tensor{x, g.scale, g.zero})
	for _, parameter := range terms[1:] {
		if common, ok := terms[0].Shape.Common(parameter.Shape); !ok || !common.Equal(terms[0].Shape) || f.rank != x.rank() {
			panic(term.Refusef("the scale %s or the zero point %s does not suit the shape %s", g.scale, g.zero, x))
		}
	}
	return f.tensor(conversion(terms[0], terms[1], terms[2]), x.kind)
}

// dequantise returns the floats that codes stand for.
func (g grid) dequantise(codes tensor) tensor {
	return g.convert(codes.cast(floatKind), func(x, scale, zero *term.Term) *term.Term { return x.Dequantise(scale, zero, codes.kind) })
}

// quantise returns the nearest codes of a kind. The net's own have no sign, so signed ones are those less a number.
func (g grid) quantise(x tensor, to kind) tensor {
	const mostBits = 16
	bits, least := codesOf(to)
	if bits == 0 || bits > mostBits {
		panic(term.Refusef("quantising to %s is not supported", to))
	}
	g.zero = g.zero.by("-", least)
	codes := g.convert(x.cast(floatKind), func(x, scale, zero *term.Term) *term.Term {
		return x.Quantise(term.Grid{Scale: scale, Zero: zero, Bits: bits})
	})
	return codes.by("-", -least).as(to)
}

func dequantise(n *node) tensor {
	return n.linearGrid().dequantise(n.input(0)).as(n.input(1).kind)
}

func quantise(n *node) tensor {
	to := safetensors.U8
	if n.has(2) {
		to = n.input(2).kind
	} else if dataType := n.int("output_dtype", 0); dataType != 0 {
		to = storedKindOf(int32(dataType))
	}
	return n.linearGrid().quantise(n.input(0), to)
}

// dynamicGrid spans each example alone, where ONNX spans the batch: no output of a net depends on another example.
func dynamicGrid(x tensor) grid {
	g := x.cast(floatKind).base.DynamicGrid()
	return grid{plain(g.Scale, floatKind), plain(g.Zero, floatKind)}
}

func quantiseDynamically(n *node) []value {
	g := dynamicGrid(n.input(0))
	return []value{g.quantise(n.input(0), safetensors.U8), g.scale, g.zero.as(safetensors.U8)}
}

// dequantised returns the floats of an input that its scale and its zero point follow.
func (n *node) dequantised(i, axis int) tensor {
	return n.grid(n.input(i), i+1, i+2, axis).dequantise(n.input(i))
}

// requantised returns the codes of y for the scale at an input, and the zero point after it.
// Without a zero point they are of the same kind as like.
func (n *node) requantised(y tensor, scale int, like tensor) tensor {
	if n.has(scale + 1) {
		like = n.input(scale + 1)
	}
	return grid{n.input(scale).reshape(nil), n.parameter(scale+1, 0).reshape(nil)}.quantise(y, like.kind)
}

// on returns the node with other inputs, for the conversion of another operator.
func (n *node) on(inputs ...tensor) *node {
	other := *n
	other.NodeProto = &onnxpb.NodeProto{OpType: n.OpType} // whose inputs have no producers
	other.inputs = nil
	for _, x := range inputs {
		other.inputs = append(other.inputs, x)
	}
	return &other
}

// onCodes converts the QLinear form of an operator: each operand has a scale and a zero point, and then so has the result.
func onCodes(operator string, operands int) conversion {
	return single(func(n *node) tensor {
		floats := make([]tensor, operands)
		for i := range floats {
			floats[i] = n.dequantised(3*i, -1)
		}
		return n.requantised(operatorNamed[operator].convert(n.on(floats...))[0].(tensor), 3*operands, n.input(0))
	})
}

func qLinearConcat(n *node) tensor {
	parts := []tensor{n.dequantised(2, -1)}
	for i := 5; i < len(n.inputs); i += 3 {
		parts = append(parts, n.dequantised(i, -1))
	}
	return n.requantised(concatenate(n.on(parts...)), 0, n.input(2))
}

func qLinearWhere(n *node) tensor {
	return n.requantised(n.input(0).where(n.dequantised(1, -1), n.dequantised(4, -1)), 7, n.input(1))
}

// qLinearSoftmax has the opset of the Softmax that it came from as an attribute.
func qLinearSoftmax(n *node) tensor {
	x := n.dequantised(0, -1)
	axis := x.axis(n.int("axis", -1))
	if n.int("opset", 0) < 13 {
		return n.requantised(softmax(x.merge(axis, x.rank()), axis).reshape(x.shape()), 3, n.input(0))
	}
	return n.requantised(softmax(x, axis), 3, n.input(0))
}

// unpacked returns the codes that the bytes along the last axis of a constant hold, each byte's lowest bits first.
func (t tensor) unpacked(what string, bits int) tensor {
	if t.kind != safetensors.U8 {
		panic(term.Refusef("%s must be uint8", what))
	}
	return plain(t.known(what).Unpack(bits), kind("U"+strconv.Itoa(bits)))
}

// packedGrid reads the blocks' scales and zero points for codes that came packed. A missing zero point is the middle code.
func (n *node) packedGrid(codes tensor, scale, zero, axis int) grid {
	bits := n.int("bits", 4)
	block := max(n.int("block_size", 128), 1)
	shape := codes.shape()
	last := codes.rank() - 1
	shape[axis] = term.Fixed((codes.length(axis) + block - 1) / block)
	g := grid{n.parameter(scale, 1).reshape(shape), n.parameter(zero, float64(int(1)<<(bits-1)))}
	if n.has(zero) && n.input(zero).kind == safetensors.U8 {
		bytes := term.Fixed((shape[last].Size*bits + 7) / 8)
		packed := n.input(zero).reshape(append(shape[:last:last], bytes))
		g.zero = packed.unpacked("the zero points", bits).run(last, 0, shape[last].Size).cast(floatKind)
	} else if n.has(zero) {
		g.zero = g.zero.reshape(shape)
	}
	return g.inBlocks(codes, axis, block)
}

func gatherBlocks(n *node) tensor {
	codes := n.ranked(0, 1)
	axis := codes.axis(n.int("quantize_axis", 1))
	var g grid
	if codes.kind == safetensors.U8 {
		codes = codes.unpacked("the data", n.int("bits", 4))
		g = n.packedGrid(codes, 2, 3, axis)
	} else {
		g = n.grid(codes, 2, 3, axis).inBlocks(codes, axis, n.int("block_size", 128))
	}
	return g.dequantise(codes).as(n.input(2).kind).take(codes.axis(n.int("gather_axis", 0)), n.input(1))
}
