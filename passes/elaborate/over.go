package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

// space is the points that an over statement runs through.
type space struct {
	dims    ir.Shape
	outer   *scope          // where its tensors are bound; its indices last only for the block
	defined map[string]bool // the names of those tensors
}

// index is an affine function of the point of a space.
type index struct {
	ir.Affine
	space *space
}

func (*index) String() string { return "an index" }

// bodyScope returns the scope in which names outlast an over block.
func (f *frame) bodyScope() *scope {
	if f.space != nil {
		return f.space.outer
	}
	return f.scope
}

func (f *frame) over(s *dsl.Over) {
	const maxPoints = 1 << 44
	within := &space{outer: f.scope, defined: map[string]bool{}}
	limits := make([]value, len(s.Ranges))
	for i, r := range s.Ranges {
		limits[i] = f.eval(r.Limit)
		within.dims = append(within.dims, each(f.elaborator, limits[i], "the limit of "+r.Name.Text, asDim)...)
	}
	if len(within.dims) > 2*ir.MaxRank || shapes.Volume(within.dims) > maxPoints {
		panic(fault.Newf("the ranges %s hold too many points", shapes.Format(within.dims)))
	}
	if shapes.IsEmpty(within.dims) {
		panic(fault.Newf("the ranges %s are empty even at the bounds", shapes.Format(within.dims)))
	}

	f.scope, f.space = f.scope.nested(), within
	defer func() { f.scope, f.space = within.outer, nil }()
	axes := ir.Identity(len(within.dims))
	for i, r := range s.Ranges {
		indices := f.flatten(limits[i])
		for k := range indices {
			indices[k], axes = &index{axes[0], within}, axes[1:]
		}
		if is[list](limits[i]) {
			f.scope.bind(r.Name, indices)
		} else {
			f.scope.bind(r.Name, indices[0])
		}
	}
	f.run(s.Body)
}

func combineIndices(op ir.Op, a, b value) value {
	if is[number](a) && op == ir.Mul {
		a, b = b, a
	}
	known, ok := a.(*index)
	if !ok {
		known = b.(*index)
	}
	within := known.space
	var factors []int
	switch {
	case op == ir.Add:
		factors = []int{1, 1}
	case op == ir.Sub:
		factors = []int{1, -1}
	case op == ir.Mul && is[number](b):
		factors = []int{asInt(b, "the factor of an index"), 0}
	default:
		panic(fault.Newf("indices can only be added, subtracted and multiplied by whole numbers"))
	}
	sum := ir.Affine{Steps: factors}.After(ir.Map{within.affine(a), within.affine(b)}, len(within.dims))
	for _, term := range append([]int{sum.Offset}, sum.Steps...) {
		asInt(number(term), "a term of this index")
	}
	return &index{sum, within}
}

func (s *space) affine(v value) ir.Affine {
	if i, ok := v.(*index); ok && i.space == s {
		return i.Affine
	}
	return ir.Affine{Offset: asInt(v, "an index"), Steps: make([]int, len(s.dims))}
}

func (f *frame) define(s *dsl.Define) {
	if s.Sums && f.space.defined[s.Name.Text] {
		panic(fault.Newf("+= would replace the %s that this block has defined, not add to it; define two tensors and add them afterwards", s.Name.Text))
	}
	f.group, f.space.defined[s.Name.Text] = s.Name.Text, true
	operands := f.factors(s.Value)
	at, points := f.indexMap(s.Indices), f.space.dims
	dims := make(ir.Shape, len(at))
	for axis, index := range at {
		if low, _ := index.Range(points); low < 0 {
			panic(fault.Newf("axis %d of %s is indexed from %d", axis, s.Name.Text, low))
		}
		size, ok := f.lengths.Extent(index, points)
		if !ok {
			panic(fault.Newf("the size of axis %d of %s must follow from one run-time length", axis, s.Name.Text))
		}
		dims[axis] = size
	}
	if !s.Sums && at.Repeats(points) {
		panic(fault.Newf("several terms reach one element of %s; write += to add them", s.Name.Text))
	}
	f.space.outer.bind(s.Name, tensor{Node: f.build.Define(dims, at, points, operands...)})
}

func (f *frame) factors(e dsl.Expr) []ir.Operand {
	if product, ok := e.(*dsl.Binary); ok && product.Op == "*" {
		x, y := f.element(product.Left), f.element(product.Right)
		alike := f.asOperands("a factor", tensor{Node: x.Node}, tensor{Node: y.Node})
		return []ir.Operand{{Node: alike[0], At: x.At}, {Node: alike[1], At: y.At}}
	}
	return []ir.Operand{f.element(e)}
}

func (f *frame) element(e dsl.Expr) ir.Operand {
	indexed, ok := e.(*dsl.Index)
	if !ok {
		panic(fault.Newf("the right side must be an element, a[…], or a product of two, a[…] * b[…]").At(e.At()))
	}
	x := f.asQuantity(f.eval(indexed.Operand), "what a subscript follows")
	at := f.indexMap(indexed.Subscripts)
	if len(at) != x.Rank() {
		panic(fault.Newf("%s takes %d indices, not %d", x, x.Rank(), len(at)).At(e.At()))
	}
	for axis, d := range x.Shape.Example() {
		if how := f.lengths.Overrun(at[axis], f.space.dims, d); how != "" {
			panic(fault.Newf("axis %d of %s is indexed %s", axis, x, how).At(e.At()))
		}
	}
	return ir.Operand{Node: x.Node, At: at}
}

func (f *frame) indexMap(subscripts []dsl.Expr) ir.Map {
	var m ir.Map
	for _, v := range f.flatten(f.evalAll(subscripts)) {
		a := f.space.affine(v)
		if slices.ContainsFunc(a.Axes(), m.Uses) {
			panic(fault.Newf("an index may appear in only one subscript of a tensor").At(subscripts[0].At()))
		}
		m = append(m, a)
	}
	return m.Within(f.space.dims)
}
