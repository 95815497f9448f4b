package term

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Reduce combines the elements along some axes by sum, mean, amax or min, and leaves those axes with length 1.
func (x *Term) Reduce(layer string, axes []int) *Term {
	axes = x.long(slices.Sorted(slices.Values(axes)))
	if len(axes) == 0 {
		return x
	}
	if x.Shape.Len() == 0 {
		panic(Refusal("it reduces an empty tensor"))
	}
	shape := x.Shape
	for _, axis := range axes {
		shape = shape.With(axis, 1)
	}
	t := Term{op: layer, Shape: shape, axes: axes, args: []Arg{Operand("", x), axisArg(axes), Flag("keep", true)}}
	return recognise(x.b.add(t, func() elements { return listed(x.foldReduction(layer, shape)) }))
}

func axisArg(axes []int) Arg {
	if len(axes) == 1 {
		return Int("axis", axes[0])
	}
	return Ints("axis", axes)
}

func (x *Term) foldReduction(layer string, shape ir.Shape) []float64 {
	op, ok := map[string]string{"sum": "+", "mean": "+", "amax": "maximum", "min": "minimum"}[layer]
	if !ok || !x.IsKnown() {
		return nil
	}
	start := neutral[op]
	if x.Type.IsInteger() {
		start = x.b.integerElement(x.Type, map[string]int64{"maximum": x.Type.Least(), "minimum": x.Type.Greatest()}[op])
	}
	values := slices.Repeat([]float64{start}, shape.Len())
	target := ir.Affine{Steps: stretchSteps(shape, len(shape))}
	for i, at := range target.Over(x.Shape) {
		values[at] = x.b.foldNumbers(op, x.Type, []float64{values[at], x.values.at(i)})
	}
	for i := 0; layer == "mean" && i < len(values); i++ {
		values[i] /= float64(x.values.count / len(values))
	}
	return values
}

// Along applies a layer that keeps the shape and takes axis:, which is the last by default.
func (x *Term) Along(layer string, axes []int, args ...Arg) *Term {
	isDefault := layer != "z_score" && slices.Equal(axes, []int{len(x.Shape) - 1})
	args = append([]Arg{Operand("", x), axisArg(axes).Unless(isDefault)}, args...)
	return x.b.add(Term{op: layer, Shape: x.Shape, axes: axes, args: args}, nil)
}

// Epsilon passes a normalisation's epsilon.
func Epsilon(value float64) Arg { return Number("epsilon", value).Unless(float32(value) == 1e-5) }
