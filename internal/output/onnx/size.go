package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// size is the length of an ONNX axis: factor, times a vector of one integer if it is known only at run time.
// Sizes that compare equal are equal.
type size struct {
	factor int
	times  *value
}

var one = size{factor: 1}

func (s size) isFixed() bool { return s.times == nil }

func (b *builder) size(d ir.Dim) size {
	s := d.Symbol
	if s == ir.Static {
		return size{factor: d.Size}
	}
	quotient := b.shift(b.bases[s.Base], s.Add)
	if s.Div > 1 {
		quotient = b.arithmetic("Div", quotient, b.integers(s.Div))
	}
	if s.Plus == 0 {
		return size{s.Scale, quotient}
	}
	return size{1, b.shift(b.vector(size{s.Scale, quotient}), s.Plus)}
}

func (b *builder) sizes(shape ir.Shape) []size { return each(shape, b.size) }

// volume returns the number of elements in a shape.
func (b *builder) volume(shape ir.Shape) size {
	total := one
	for _, s := range b.sizes(shape) {
		total.factor *= s.factor
		switch {
		case total.isFixed():
			total.times = s.times
		case !s.isFixed():
			total.times = b.arithmetic("Mul", total.times, s.times)
		}
	}
	return total
}

// difference returns x - y, which may be 0.
func (b *builder) difference(x, y ir.Dim) size {
	if n, ok := distance(x, y); ok {
		return size{factor: n}
	}
	return size{1, b.arithmetic("Sub", b.vector(b.size(x)), b.vector(b.size(y)))}
}

// distance returns x - y, if that is the same at every run-time length.
func distance(x, y ir.Dim) (n int, ok bool) { return x.Size - y.Size, y.Plus(x.Size-y.Size) == x }

// vector returns sizes as a tensor of integers.
func (b *builder) vector(sizes ...size) *value {
	switch {
	case !slices.ContainsFunc(sizes, func(s size) bool { return !s.isFixed() }):
		return b.integers(each(sizes, func(s size) int { return s.factor })...)
	case len(sizes) > 1:
		parts := each(sizes, func(s size) *value { return b.vector(s) })
		return b.node("Concat", []size{{factor: len(sizes)}}, parts, intAttribute("axis", 0))
	case sizes[0].factor == 1:
		return sizes[0].times
	}
	return b.arithmetic("Mul", sizes[0].times, b.integers(sizes[0].factor))
}

func (b *builder) shift(x *value, n int) *value {
	if n == 0 {
		return x
	}
	return b.arithmetic("Add", x, b.integers(n))
}

// arithmetic applies an operator to x and a y that broadcasts to it.
func (b *builder) arithmetic(op string, x, y *value) *value { return b.node(op, x.dims, of(x, y)) }

// count returns 0, step, 2·step and so on, along an axis of the given length.
func (b *builder) count(d ir.Dim, step int) *value {
	if step < 0 && d.Varies() { // an importer can tell the length only from a limit that is itself a size
		return b.arithmetic("Mul", b.count(d, 1), b.scalar(ir.Int64, float64(step)))
	}
	length := b.size(d)
	limit := b.scalar(ir.Int64, float64(length.factor*step))
	if !length.isFixed() {
		limit = b.reshape(b.vector(size{length.factor * step, length.times}), nil)
	}
	return b.node("Range", []size{length}, of(b.scalar(ir.Int64, 0), limit, b.scalar(ir.Int64, float64(step))))
}
