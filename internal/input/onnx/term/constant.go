package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// Folding may produce so many elements, and so many more for each one that a file holds. Beyond that the net computes
// them, so a small file cannot ask for much memory.
const (
	baseAllowance    = 1 << 24
	allowancePerRead = 8
)

func (b *Builder) afford(elements int) bool {
	if elements > b.allowance {
		return false
	}
	b.allowance -= elements
	return true
}

// Allow raises the limit on what is computed from constants, for so many numbers that the model stores.
func (b *Builder) Allow(stored int) { b.allowance += allowancePerRead * stored }

// Elements returns room for the elements of a constant that the caller computes.
func (b *Builder) Elements(shape ir.Shape) []float64 {
	CheckShape(shape)
	if !b.afford(shape.Len()) {
		panic(Refusef("a constant of shape %s is past the limit on those that the model does not store", shape))
	}
	return make([]float64, shape.Len())
}

// Constant returns a tensor of the given elements, which it keeps.
func (b *Builder) Constant(shape ir.Shape, values []float64) *Term {
	if len(values) != shape.Len() {
		panic(Refusef("%d elements do not fill the shape %s", len(values), shape))
	}
	return b.fresh(Term{op: opConstant, Shape: shape, values: listed(values)})
}

// Stored is Constant for what a file holds. A learned one becomes a parameter.
func (b *Builder) Stored(label string, shape ir.Shape, values []float64, learned bool) *Term {
	for i, v := range values {
		values[i] = asNumber(v)
	}
	b.Allow(len(values))
	t := b.Constant(shape, values)
	t.Label, t.learned = label, learned
	return t
}

// InFile is Stored for floating-point numbers, which it reads only when they are needed.
func (b *Builder) InFile(label string, shape ir.Shape, at func(i int) float64, learned bool) *Term {
	b.Allow(shape.Len())
	values := found(shape.Len(), func(i int) float64 { return asNumber(at(i)) })
	return b.fresh(Term{op: opConstant, Shape: shape, values: values, Label: label, learned: learned})
}

// asNumber drops the payload of a NaN, so that it cannot pass for a size.
func asNumber(v float64) float64 {
	if math.IsNaN(v) {
		return math.NaN()
	}
	return v
}

// Scalar returns a constant with no axes.
func (b *Builder) Scalar(value float64) *Term {
	return b.add(Term{op: opConstant, axes: []int{int(math.Float64bits(value))}, values: listed([]float64{value})}, nil)
}

// IsConstant reports whether x is known now, up to the open sizes that it holds.
func (x *Term) IsConstant() bool { return x.op == opConstant }

// IsKnown reports whether x is a constant that holds only numbers.
func (x *Term) IsKnown() bool { return x.IsConstant() && x.values.areNumbers() }

func (x *Term) isComputed() bool { return !x.IsConstant() }

// Values returns the elements of a constant. The caller must not change them.
func (x *Term) Values() []float64 { return x.values.all() }

// Uniform returns the one number that all of x's elements are, if it is known that there is one.
func (x *Term) Uniform() (float64, bool) {
	if x.op == "broadcast" {
		return x.operand(0).Uniform()
	}
	if x.values.count == 0 {
		return 0, false
	}
	first := x.values.at(0)
	return first, !x.values.contains(func(v float64) bool { return v != first })
}

// Is reports whether x is a given number throughout, and no training could change that.
func (x *Term) Is(value float64) bool {
	if x.learned && x.values.count > 1 {
		return false
	}
	v, ok := x.Uniform()
	return ok && v == value
}

// number returns the value of a constant with no axes.
func (x *Term) number() (float64, bool) {
	if len(x.Shape) > 0 {
		return 0, false
	}
	return x.Uniform()
}

// Rounded returns x, with a constant's elements rounded to float32.
func (x *Term) Rounded() *Term {
	if !x.values.contains(func(v float64) bool { return !math.IsNaN(v) && float64(float32(v)) != v }) {
		return x
	}
	values := slices.Clone(x.Values())
	for i, v := range values {
		if !isOpen(v) {
			values[i] = float64(float32(v))
		}
	}
	rounded := x.b.fresh(*x)
	rounded.values = listed(values)
	rounded.unfolded = nil
	return rounded
}

// stretchSteps returns the steps through a tensor of one shape that broadcast it to a rank.
func stretchSteps(shape ir.Shape, rank int) []int {
	steps := make([]int, rank)
	for axis, stride := range shape.Strides() {
		if !shape[axis].IsUnit() {
			steps[rank-len(shape)+axis] = stride
		}
	}
	return steps
}
