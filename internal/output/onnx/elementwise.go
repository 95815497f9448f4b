package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// operators names the ONNX twin of each elementwise primitive that has one.
var operators = map[ir.Op]string{
	ir.Neg: "Neg", ir.Abs: "Abs", ir.Sign: "Sign", ir.Floor: "Floor", ir.Sqrt: "Sqrt", ir.Exp: "Exp", ir.Log: "Log",
	ir.Tanh: "Tanh", ir.Sigmoid: "Sigmoid", ir.Softplus: "Softplus", ir.Erf: "Erf", ir.Sin: "Sin", ir.Cos: "Cos",
	ir.Add: "Add", ir.Sub: "Sub", ir.Mul: "Mul", ir.Div: "Div", ir.Max: "Max", ir.Min: "Min",
	ir.Less: "Less", ir.LessEqual: "LessOrEqual", ir.Equal: "Equal", ir.Where: "Where", ir.Rem: "Mod", ir.Pow: "Pow",
	ir.And: "BitwiseAnd", ir.Xor: "BitwiseXor", ir.ShiftRight: "Div",
}

// apply returns an elementwise operation of tensors that have one shape.
func (b *builder) apply(op ir.Op, args ...tensor) tensor {
	kind := args[len(args)-1].kind
	inputs, result := b.align(args)
	if kind == ir.Bool { // ONNX neither orders truth values nor, in practice, chooses between them
		for k := len(inputs) - 2; k < len(inputs); k++ {
			inputs[k] = b.cast(inputs[k], ir.Int64)
		}
	}
	computed := value{op: operators[op], kind: inputs[len(inputs)-1].kind, dims: result.dims, inputs: inputs}
	if op == ir.Rem {
		computed.attributes = append(computed.attributes, intAttribute("fmod", 1))
	}
	if op.IsComparison() {
		computed.kind, kind = ir.Bool, ir.Bool
	}
	result.value = b.cast(b.intern(computed), kind)
	return result
}

// align returns values that ONNX broadcasts together, and the form of the result.
// It follows the first tensor that has all of the axes, which then stays as it is.
func (b *builder) align(args []tensor) (inputs []*value, result tensor) {
	shape := args[0].shape
	axes := filter(nonUnit(shape), func(axis int) bool {
		return slices.ContainsFunc(args, func(t tensor) bool { return t.has(axis) })
	})
	result = tensor{&value{dims: b.sizes(shape.Pick(axes))}, shape, axes}
	if lead := slices.IndexFunc(args, func(t tensor) bool { return len(t.order) == len(axes) }); lead >= 0 {
		result = args[lead]
	}
	if !slices.ContainsFunc(args, func(t tensor) bool { return len(t.order) > 0 && len(t.order) < len(axes) }) {
		return each(args, func(t tensor) *value {
			if len(t.order) < len(axes) {
				return b.reshape(t.value, nil)
			}
			return b.reshape(b.reorder(t, result.order).value, result.dims)
		}), result
	}
	layout := b.layout(result)
	inputs = each(args, func(t tensor) *value {
		needed := layout
		for len(needed) > len(t.dims) && !t.has(needed[0]) && len(t.order) < len(axes) {
			needed = needed[1:]
		}
		return b.spread(t, needed)
	})
	dims := each(layout, func(axis int) size {
		if axis == filler {
			return one
		}
		return b.size(shape[axis])
	})
	return inputs, tensor{&value{dims: dims}, shape, result.order}
}

func (b *builder) splat(kind ir.Type, shape ir.Shape, number float64) tensor {
	return tensor{value: b.scalar(kind, number), shape: shape}
}

// index returns the integers that an affine function gives on a shape.
func (b *builder) index(shape ir.Shape, at ir.Affine) tensor {
	sum := b.splat(ir.Int64, shape, float64(at.Offset))
	for i, axis := range at.Axes() {
		term := tensor{b.count(shape[axis], at.Steps[axis]), shape, []int{axis}}
		if i > 0 || at.Offset != 0 {
			term = b.apply(ir.Add, term, sum)
		}
		sum = term
	}
	return sum
}
