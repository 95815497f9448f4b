package ir

import (
	"slices"
	"strings"

	"github.com/netc/netc/internal/ints"
)

// Shape lists a tensor's axes in PyTorch's order. It says nothing about memory.
type Shape []Dim

// Dims returns a static shape.
func Dims(sizes ...int) Shape {
	shape := make(Shape, len(sizes))
	for i, size := range sizes {
		shape[i].Size = size
	}
	return shape
}

// Batched returns a static shape behind the batch axis.
func Batched(sizes ...int) Shape { return append(Shape{Batch}, Dims(sizes...)...) }

// HasBatch reports whether the shape leads with the batch.
func (s Shape) HasBatch() bool { return len(s) > 0 && s[0].Symbol == BatchSize }

// Example returns the shape without its batch axis.
func (s Shape) Example() Shape {
	if s.HasBatch() {
		return s[1:]
	}
	return s
}

// Sizes returns the length of each axis.
func (s Shape) Sizes() []int {
	sizes := make([]int, len(s))
	for i, dim := range s {
		sizes[i] = dim.Size
	}
	return sizes
}

// Len returns the number of elements, with each run-time axis at its Size.
func (s Shape) Len() int {
	count := 1
	for _, dim := range s {
		count *= dim.Size
	}
	return count
}

// Count returns the number of elements of a shape in which at most one axis is not static.
func (s Shape) Count() Dim {
	count := Dim{Size: 1}
	for _, dim := range s {
		if dim.Symbol != Static {
			count, dim = dim, count
		}
		count = count.Times(dim.Size)
	}
	return count
}

// Equal reports whether the shapes have the same axes.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }

// Pick returns the given axes, in the given order.
func (s Shape) Pick(axes []int) Shape { return ints.Pick(s, axes) }

// With returns a copy in which one axis has another static length.
func (s Shape) With(axis, size int) Shape {
	changed := slices.Clone(s)
	changed[axis] = Dim{Size: size}
	return changed
}

// Strides returns the distance between neighbours along each axis in row-major order.
func (s Shape) Strides() []int {
	strides := make([]int, len(s))
	for axis, stride := len(s)-1, 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= s[axis].Size
	}
	return strides
}

// String spells the shape as a list in brackets.
func (s Shape) String() string {
	dims := make([]string, len(s))
	for i, dim := range s {
		dims[i] = dim.String()
	}
	return "[" + strings.Join(dims, ", ") + "]"
}

// Varies reports whether any axis has a run-time length other than the batch's.
func (s Shape) Varies() bool { return slices.ContainsFunc(s, Dim.Varies) }

// At returns the shape with each axis that depends on a base settled, for one value of the base.
func (s Shape) At(base Base, value int) Shape {
	s = slices.Clone(s)
	for axis, dim := range s {
		if dim.Symbol.Base == base {
			s[axis] = Dim{Size: dim.Symbol.At(value)}
		}
	}
	return s
}

// NonUnitAxes returns the axes that may be longer than one.
func (s Shape) NonUnitAxes() []int {
	return slices.DeleteFunc(AllAxes(len(s)), func(axis int) bool { return s[axis].IsUnit() })
}

// SpansBatch reports whether any axis is the batch. The domain of a loop need not lead with it.
func (s Shape) SpansBatch() bool {
	return slices.ContainsFunc(s, func(dim Dim) bool { return dim.Symbol == BatchSize })
}
