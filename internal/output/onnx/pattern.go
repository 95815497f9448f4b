package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// pattern reports whether a value has some form.
type pattern func(*value) bool

// is matches an operator whose inputs match in turn.
func is(op string, inputs ...pattern) pattern {
	return func(v *value) bool {
		return v.op == op && slices.EqualFunc(v.inputs, inputs, func(input *value, p pattern) bool { return p(input) })
	}
}

// as matches what the patterns match, and remembers it.
func as(found **value, patterns ...pattern) pattern {
	return func(v *value) bool {
		*found = v
		return !slices.ContainsFunc(patterns, func(p pattern) bool { return !p(v) })
	}
}

// same matches what an earlier as remembered.
func same(found **value) pattern { return func(v *value) bool { return v == *found } }

// reshaped matches p, or a Reshape of it.
func reshaped(p pattern) pattern {
	return func(v *value) bool { return p(v) || v.op == "Reshape" && p(v.inputs[0]) }
}

func isScalar(v *value) bool { return v.op == constant && v.kind == ir.Float && len(v.dims) == 0 }

func exactly(number float64) pattern {
	return func(v *value) bool { return isScalar(v) && float32(v.numbers[0]) == float32(number) }
}

func anything(*value) bool { return true }

// holds matches a constant of one number.
func holds(number int) pattern {
	return func(v *value) bool { return v.op == constant && slices.Equal(v.numbers, []float64{float64(number)}) }
}
