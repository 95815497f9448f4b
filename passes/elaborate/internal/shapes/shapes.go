// Package shapes is the arithmetic of the shapes that a source sees: those of one example, whose sizes may
// follow from run-time lengths. It builds no nodes.
package shapes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Of returns a node's shape for that of one example, which it checks.
func Of(batched bool, dims ir.Shape) ir.Shape {
	Check(dims)
	if batched {
		return append(ir.Shape{ir.Batch}, dims...)
	}
	return slices.Clone(dims)
}

// Check refuses a shape that is empty or beyond the limits.
func Check(dims ir.Shape) {
	switch {
	case len(dims) > ir.MaxRank:
		panic(fault.Newf("a tensor may have at most %d axes, not %d", ir.MaxRank, len(dims)))
	case IsEmpty(dims) && dims.Varies():
		panic(fault.Newf("a tensor of shape %s would be empty even at the bounds", Format(dims)))
	case IsEmpty(dims):
		panic(fault.Newf("a tensor of shape %s would be empty", Format(dims)))
	case Volume(dims) > ir.MaxElements:
		panic(fault.Newf("a tensor may have at most %d elements, and %s has more", ir.MaxElements, Format(dims)))
	}
}

// IsEmpty reports whether an axis has no elements.
func IsEmpty(dims ir.Shape) bool {
	return slices.ContainsFunc(dims, func(d ir.Dim) bool { return d.Size < 1 })
}

// Volume is dims.Len, but cannot overflow.
func Volume(dims ir.Shape) float64 {
	product := 1.0
	for _, d := range dims {
		product *= float64(d.Size)
	}
	return product
}

// Format spells the shape of one example for a message.
func Format(shape ir.Shape) string {
	var sizes []string
	for _, d := range shape.Example() {
		sizes = append(sizes, FormatDim(d))
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// FormatDim spells the length of an axis for a message.
func FormatDim(d ir.Dim) string {
	if d.Varies() {
		return Fraction{d, 1}.String()
	}
	return strconv.Itoa(d.Size)
}

// Stretches reports whether broadcasting can take a tensor from one shape to another.
func Stretches(from, to ir.Shape) bool {
	common, ok := from.Common(to)
	return ok && common.Equal(to)
}

// CheckAgreement refuses shapes that differ in another axis than the given one.
func CheckAgreement(a, b ir.Shape, axis int) {
	if len(a) != len(b) || !a.With(axis, 1).Equal(b.With(axis, 1)) {
		panic(fault.Newf("the shapes %s and %s must agree in every axis but %d", Format(a), Format(b), axis))
	}
}

// Axis resolves an axis that may count from the end.
func Axis(axis int, dims ir.Shape) int {
	switch {
	case axis > 0 && axis == len(dims):
		panic(fault.Newf("a tensor of shape %s has no axis %d; axes count from 0, without the batch", Format(dims), axis))
	case axis < -len(dims) || axis >= len(dims):
		panic(fault.Newf("a tensor of shape %s has no axis %d", Format(dims), axis))
	}
	return (axis + len(dims)) % len(dims)
}

// Axes resolves some distinct axes.
func Axes(given []int, dims ir.Shape) (axes []int) {
	for _, axis := range given {
		axis = Axis(axis, dims)
		if slices.Contains(axes, axis) {
			panic(fault.Newf("axis %d is given twice", axis))
		}
		axes = append(axes, axis)
	}
	return axes
}
