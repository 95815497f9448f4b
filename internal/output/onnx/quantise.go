package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// This file writes the rounding of computed values as QuantizeLinear and DequantizeLinear.

// linear applies one of those two operators. A scale or a zero point that varies does so along a first axis.
func (b *builder) linear(op string, codes, result ir.Type, x, scale, zero tensor) tensor {
	b.needsFewBits = b.needsFewBits || codes.Bits() > ir.Uint8.Bits()
	if zero.op == constant && len(zero.dims) == 0 {
		zero.value = b.scalar(codes, zero.numbers[0])
	}
	zero.value = b.cast(zero.value, codes)
	varying := filter(nonUnit(x.shape), func(axis int) bool { return scale.has(axis) || zero.has(axis) })
	applied := value{op: op, kind: result, dims: x.dims}
	if len(varying) == 0 {
		applied.inputs = of(x.value, b.reshape(scale.value, nil), b.reshape(zero.value, nil))
		return tensor{b.intern(applied), x.shape, x.order}
	}
	groups := append([][]int{varying}, singly(without(x.order, varying))...)
	applied.inputs = of(b.arrange(x, groups...), b.arrange(scale, varying), b.arrange(zero, varying))
	applied.dims = applied.inputs[0].dims
	applied.attributes = []*onnxpb.AttributeProto{intAttribute("axis", 0)}
	return tensor{b.intern(applied), x.shape, slices.Concat(groups...)}
}

// quantise is ir.Quantise, in the type of its codes. It takes in the factor before it, as the given scale if that is its inverse.
func (t *translator) quantise(n, likely *ir.Node) tensor {
	x := t.tensor(n.Args[0])
	scale := t.splat(ir.Float, n.Shape, 1)
	switch steps := n.Args[0]; {
	case steps.Op == ir.Div && isScaleOf(steps.Args[1], steps.Args[0]):
		x, scale = t.tensor(steps.Args[0]), t.tensor(steps.Args[1])
	case steps.Op == ir.Mul && isScaleOf(steps.Args[1], steps.Args[0]):
		x = t.tensor(steps.Args[0])
		scale = t.reciprocal(steps.Args[1], likely)
	}
	return t.linear("QuantizeLinear", n.Type, n.Type, x, scale, t.tensor(n.Args[1]))
}

func isScaleOf(factor, x *ir.Node) bool {
	return len(ir.ChangingAxes(factor)) < len(ir.ChangingAxes(x))
}

// reciprocal returns 1 / x, which is the likely value if that differs from it only by rounding.
func (t *translator) reciprocal(x, likely *ir.Node) tensor {
	const rounding = 0x1p-22
	inverse := t.tensor(x)
	switch {
	case x.Op == ir.Const && likely != nil && likely.Op == ir.Const && math.Abs(x.Value*likely.Value-1) < rounding:
		return t.tensor(likely)
	case x.Op == ir.Const:
		return t.splat(ir.Float, x.Shape, 1/x.Value)
	case is("Div", exactly(1), anything)(inverse.value):
		inverse.value = t.reshape(inverse.inputs[1], inverse.dims)
		return inverse
	}
	return t.apply(ir.Div, t.splat(ir.Float, x.Shape, 1), inverse)
}

// dequantise translates (float(codes) - zero) · scale, if n is that and the codes come from rounding with that zero point.
// A scale or a zero point that varies stays arithmetic: ONNX Runtime would fuse it into a product that then refuses it.
func (t *translator) dequantise(n *ir.Node) (tensor, bool) {
	if n.Op != ir.Mul {
		return tensor{}, false
	}
	floats, scale := n.Args[0], n.Args[1]
	var zero *ir.Node
	if floats.Op == ir.Sub {
		floats, zero = floats.Args[0], floats.Args[1]
	}
	if floats.Op != ir.Cast || floats.Args[0].Op != ir.Quantise {
		return tensor{}, false
	}
	codes := floats.Args[0]
	if own := codes.Args[1]; zero != own && (zero != nil || !own.Is(0)) || len(ir.ChangingAxes(scale, own)) > 0 {
		return tensor{}, false
	}
	return t.linear("DequantizeLinear", codes.Type, ir.Float, t.quantise(codes, scale), t.tensor(scale), t.tensor(codes.Args[1])), true
}
