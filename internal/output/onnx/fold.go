package onnx

import (
	"math"
	"slices"
)

// foldBatchNorm moves a BatchNormalization into the weights of the Conv that feeds it alone, as not every engine would.
func (f fuser) foldBatchNorm(v *value) bool {
	if v.op != "BatchNormalization" {
		return false
	}
	conv := v.inputs[0]
	isComputed := func(v *value) bool { return v.op != weight }
	if conv.op != "Conv" || f.uses[conv] != 1 || slices.ContainsFunc(slices.Concat(conv.inputs[1:], v.inputs[1:]), isComputed) {
		return false
	}
	filters := conv.inputs[1]
	scale := v.inputs[1]
	shift := v.inputs[2]
	mean := v.inputs[3]
	variance := v.inputs[4]
	scaled := slices.Clone(filters.weights)
	bias := make([]float32, len(scale.weights))
	if len(conv.inputs) > 2 {
		copy(bias, conv.inputs[2].weights)
	}
	length := len(scaled) / len(bias)
	for c := range bias {
		factor := float64(scale.weights[c]) / math.Sqrt(float64(variance.weights[c])+float64(v.attributes[0].GetF()))
		bias[c] = float32((float64(bias[c])-float64(mean.weights[c]))*factor + float64(shift.weights[c]))
		for i := c * length; i < (c+1)*length; i++ {
			scaled[i] = float32(float64(scaled[i]) * factor)
		}
	}
	folded := func(like *value, weights []float32) *value {
		return f.fresh(value{op: weight, name: like.name + ".folded", dims: like.dims, weights: weights})
	}
	return v.become(conv.op, of(conv.inputs[0], folded(filters, scaled), folded(shift, bias)), conv.attributes...)
}
