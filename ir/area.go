package ir

import (
	"cmp"
	"slices"
)

// Product multiplies two sizes. If both vary, that becomes a further length, which all the levels of a pyramid share.
// It fails as Sum does.
func (l *Lengths) Product(a, b Dim) (Dim, bool) {
	switch {
	case !a.Varies():
		return b.Times(a.Size), true
	case !b.Varies():
		return a.Times(b.Size), true
	case l.IsFound(a) || l.IsFound(b) || float64(a.Size)*float64(b.Size) > MaxElements:
		return Dim{}, false
	}
	factors, scale := []Dim{a, b}, 1
	for i, d := range factors {
		if d.Symbol.Plus == 0 {
			factors[i], _ = d.Over(d.Symbol.Scale)
			scale *= d.Symbol.Scale
		}
	}
	slices.SortFunc(factors, func(a, b Dim) int { return cmp.Or(byQuotient(a, b), cmp.Compare(a.Size, b.Size)) })
	name := "(" + l.Format(factors[0]) + ")*(" + l.Format(factors[1]) + ")"
	product, ok := l.derived(Length{Name: name, Bound: Shape(factors).Len(), Terms: factors, IsProduct: true})
	return product.Times(scale), ok
}

// Factors returns two sizes whose product is d, or nil if d is no multiple of a product.
func (l Lengths) Factors(d Dim) []Dim {
	if !d.Varies() || !l.of(d).IsProduct || d.Symbol.Div > 1 || d.Symbol.Plus != 0 {
		return nil
	}
	return []Dim{l.of(d).Terms[0], l.of(d).Terms[1].Times(d.Symbol.Scale)}
}

// Merge makes one axis, of a given size, of those from start up to end. Unlike Reshape, it takes any run-time lengths.
func (g *Graph) Merge(x *Node, start, end int, size Dim) *Node {
	shape := slices.Concat(x.Shape[:start], Shape{size}, x.Shape[end:])
	if !x.Shape[start+1 : end].Varies() {
		return g.Reshape(x, shape)
	}
	numbers, rest := g.rowMajorNumbers(x.Shape, start, end)
	return g.scatterAny(x, numbers, start, shape, rest)
}

// Split is the inverse of Merge.
func (g *Graph) Split(x *Node, axis int, sizes Shape) *Node {
	shape := slices.Concat(x.Shape[:axis], sizes, x.Shape[axis+1:])
	if !sizes[1:].Varies() {
		return g.Reshape(x, shape)
	}
	numbers, rest := g.rowMajorNumbers(shape, axis, axis+len(sizes))
	return g.Gather(x, numbers, axis, rest)
}

// rowMajorNumbers numbers the points of the axes from start up to end, and maps the other axes past the one that those become.
func (g *Graph) rowMajorNumbers(shape Shape, start, end int) (numbers *Node, rest Map) {
	run, axes := shape[start:end], AllAxes(len(shape))
	numbers = g.Index(run, Identity(len(run))[0])
	for axis := 1; axis < len(run); axis++ {
		length := g.Broadcast(g.Cast(g.Length(run[axis]), Int), run)
		numbers = g.Apply(Add, g.Apply(Mul, numbers, length), g.Index(run, Identity(len(run))[axis]))
	}
	numbers = g.View(numbers, shape, Select(len(shape), axes[start:end]...))
	rest = Select(len(shape), slices.Concat(axes[:start], []int{-1}, axes[end:])...)
	return numbers, rest
}
