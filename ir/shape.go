package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Type is the element type of a tensor. Every element takes four bytes.
type Type uint8

// The element types.
const (
	Float Type = iota
	Int
	Bool
)

func (t Type) String() string { return [...]string{"float", "int", "bool"}[t] }

// Symbol names a size that is known only at run time.
type Symbol uint8

// The symbols. Static is the absence of one.
const (
	Static Symbol = iota
	BatchSize
	NonzeroCount // how many of a layer's inputs are not zero
)

// Dim is the length of one axis. With a Symbol, Size is the length to plan for.
type Dim struct {
	Size   int
	Symbol Symbol
}

// Batch is the leading axis of every value that differs between examples.
var Batch = Dim{Size: 1, Symbol: BatchSize}

// IsUnit reports whether the axis always has length one.
func (d Dim) IsUnit() bool { return d == Dim{Size: 1} }

func (d Dim) String() string {
	if d.Symbol == Static {
		return strconv.Itoa(d.Size)
	}
	return [...]string{BatchSize: "batch", NonzeroCount: "nonzero"}[d.Symbol]
}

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

// Len returns the number of elements.
func (s Shape) Len() int {
	count := 1
	for _, dim := range s {
		count *= dim.Size
	}
	return count
}

// Equal reports whether the shapes have the same axes.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }

// Pick returns the given axes, in the given order.
func (s Shape) Pick(axes []int) Shape {
	picked := make(Shape, len(axes))
	for i, axis := range axes {
		picked[i] = s[axis]
	}
	return picked
}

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

func (s Shape) String() string {
	dims := make([]string, len(s))
	for i, dim := range s {
		dims[i] = dim.String()
	}
	return "[" + strings.Join(dims, ", ") + "]"
}
