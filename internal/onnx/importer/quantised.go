package importer

import (
	"math"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// A quantised model computes in float32 here, with the same rounding between its layers.

// quantisation returns a scale or a zero point, shaped for x: one for all, or one for each index or block along an axis.
func (n *node) quantisation(i int, x tensor) tensor {
	if !n.has(i) {
		return x.scalar(0)
	}
	t := n.input(i).cast(floatKind)
	if t.atoms.Len() == 1 {
		return t.reshape(nil)
	}
	axis, block := x.axis(n.int("axis", 1)), n.int("block_size", 0)
	if block <= 0 {
		return t.merge(0, t.rank()).alongAxis(axis, x.rank())
	}
	repeated := t.unsqueeze(axis + 1)
	shape := repeated.shape()
	shape[axis+1] = term.Fixed(block)
	return repeated.expand(shape).merge(axis, axis+2).run(axis, 0, x.length(axis))
}

func dequantise(n *node) tensor {
	x := n.input(0).cast(floatKind)
	y := x.apply("-", n.quantisation(2, x)).apply("*", n.quantisation(1, x)).as(n.input(1).kind).rounded()
	return y.with(y.base.AsLearned())
}

func quantise(n *node) tensor {
	x, to := n.input(0).cast(floatKind), safetensors.U8
	if n.has(2) {
		to = n.input(2).kind
	} else if dataType := n.int("output_dtype", 0); dataType != 0 {
		to = kindOf(int32(dataType))
	}
	return quantised(x, n.quantisation(1, x), n.quantisation(2, x), to)
}

func quantised(x, scale, zero tensor, to kind) tensor {
	own := typeOf(to)
	if !own.IsInteger() || own.Bits() > 16 {
		panic(term.Refusef("quantising to %s is not supported", to))
	}
	return x.apply("/", scale).rounded().apply("round").apply("+", zero).by("clamp", float64(own.Least()), float64(own.Greatest())).as(to)
}

func quantiseDynamically(n *node) []value {
	x := n.input(0)
	all := x.natural().order
	low, high := x.reduce("min", all...).by("minimum", 0).reshape(nil), x.reduce("amax", all...).apply("relu").reshape(nil)
	scale := high.apply("==", low).where(x.scalar(1), high.apply("-", low).by("/", 255))
	zero := quantised(low.apply("neg"), scale, x.scalar(0), safetensors.U8)
	return []value{quantised(x, scale, zero.cast(floatKind), safetensors.U8), scale, zero}
}

// centred takes its zero point off an input.
func (n *node) centred(i, zero int) tensor {
	if !n.has(zero) {
		return n.input(i).cast(floatKind)
	}
	if n.input(zero).atoms.Len() > 1 && i == 0 {
		panic(term.Refusal("the first input must have one zero point"))
	}
	return n.input(i).cast(floatKind).apply("-", n.input(zero).cast(floatKind))
}

// integerMatMul multiplies floats, which is much the faster, unless they could round a sum that is wanted exactly.
func integerMatMul(n *node) tensor {
	const greatestProduct = math.MaxUint8 * math.MaxUint8
	a, b := n.centred(0, 2), n.centred(1, 3)
	if n.usedExactly[n.Output[0]] && a.rank() > 0 && a.size(a.rank()-1).Size > ir.ExactIntegers/greatestProduct {
		a, b = a.as(safetensors.I32), b.as(safetensors.I32)
	}
	return matmul(a, b).as(safetensors.I32)
}
