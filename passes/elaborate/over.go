package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// space is the points that an over statement runs through.
type space struct {
	sizes []int
	outer *scope // where its tensors are bound; its indices last only for the block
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
	if f.space != nil {
		panic(failf("over does not nest; list all the indices in one"))
	}
	within := &space{outer: f.scope}
	limits := make([]value, len(s.Ranges))
	for i, r := range s.Ranges {
		limits[i] = f.eval(r.Limit)
		within.sizes = append(within.sizes, each(f.elaborator, limits[i], "the limit of "+r.Name.Text, asSize)...)
	}
	if len(within.sizes) > 2*maxRank || volume(within.sizes) > maxPoints {
		panic(failf("the ranges %s hold too many points", numbers(within.sizes)))
	}

	f.scope, f.space = f.scope.nested(), within
	defer func() { f.scope, f.space = within.outer, nil }()
	axes := ir.Identity(len(within.sizes))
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
		panic(failf("indices can only be added, subtracted and multiplied by whole numbers"))
	}
	sum := ir.Affine{Steps: factors}.After(ir.Map{within.affine(a), within.affine(b)}, len(within.sizes))
	for _, term := range append([]int{sum.Offset}, sum.Steps...) {
		asInt(number(term), "a term of this index")
	}
	return &index{sum, within}
}

func (s *space) affine(v value) ir.Affine {
	if i, ok := v.(*index); ok && i.space == s {
		return i.Affine
	}
	return ir.Affine{Offset: asInt(v, "an index"), Steps: make([]int, len(s.sizes))}
}

// define builds a view, a placement, a sum or a contraction, whichever the statement spells.
func (f *frame) define(s *dsl.Define) {
	if f.space == nil {
		panic(failf("a tensor is defined element by element only inside over; elsewhere write %s = …", s.Name.Text))
	}
	f.group = s.Name.Text
	operands := f.factors(s.Value)
	at := f.indexMap(s.Indices)
	points, rank := ir.Dims(f.space.sizes...), len(f.space.sizes)
	sizes := make([]int, len(at))
	for axis, a := range at {
		low, high := a.Range(points)
		if sizes[axis] = high + 1; low < 0 {
			panic(failf("axis %d of %s is indexed from %d", axis, s.Name.Text, low))
		}
	}
	if !s.Sums && at.Repeats(points) {
		panic(failf("several terms reach one element of %s; write += to add them", s.Name.Text))
	}

	batched := slices.ContainsFunc(operands, func(x ir.Operand) bool { return x.Shape.HasBatch() })
	shape := shapeOf(batched, sizes...)
	var result *ir.Node
	if len(operands) == 2 {
		result = f.contract(f.space.sizes, operands[0], operands[1], sizes, at)
	} else if back, ok := at.Inverse(points, shape.Example()); ok && !at.Repeats(points) {
		result = f.view(operands[0].Node, sizes, operands[0].At.After(back, len(sizes)))
	} else {
		terms := f.view(operands[0].Node, f.space.sizes, operands[0].At)
		if m := withBatch(at, rank, batched, batched); at.Repeats(points) {
			result = f.g.Reduce(ir.Sum, terms, shape, m)
		} else {
			result = f.g.Place(shape, 0, []*ir.Node{terms}, []ir.Map{m})
		}
	}
	f.space.outer.bind(s.Name, tensor{Node: result})
}

// contract is ir.Graph.Contract with sizes and maps for one example.
func (p *pass) contract(points []int, a, b ir.Operand, sizes []int, at ir.Map) *ir.Node {
	batched := a.Shape.HasBatch() || b.Shape.HasBatch()
	domain := ir.Dims(points...)
	if batched {
		domain = ir.Batched(points...)
	}
	a.At = withBatch(a.At, len(points), batched, a.Shape.HasBatch())
	b.At = withBatch(b.At, len(points), batched, b.Shape.HasBatch())
	return p.g.Contract(domain, a, b, shapeOf(batched, sizes...), withBatch(at, len(points), batched, batched))
}

func (f *frame) factors(e dsl.Expr) []ir.Operand {
	if product, ok := e.(*dsl.Binary); ok && product.Op == "*" {
		return []ir.Operand{f.element(product.Left), f.element(product.Right)}
	}
	return []ir.Operand{f.element(e)}
}

func (f *frame) element(e dsl.Expr) ir.Operand {
	indexed, ok := e.(*dsl.Index)
	if !ok {
		panic(failf("the right side must be an element, a[…], or a product of two, a[…] * b[…]").at(e.At()))
	}
	x, at := f.real(f.asTensor(f.eval(indexed.Operand), "what a subscript follows")), f.indexMap(indexed.Subscripts)
	if len(at) != x.rank() {
		panic(failf("%s takes %d indices, not %d", x, x.rank(), len(at)).at(e.At()))
	}
	for axis, size := range x.sizes() {
		if low, high := at[axis].Range(ir.Dims(f.space.sizes...)); low < 0 || high >= size {
			panic(failf("axis %d of %s is indexed from %d to %d", axis, x, low, high).at(e.At()))
		}
	}
	return ir.Operand{Node: x.Node, At: at}
}

func (f *frame) indexMap(subscripts []dsl.Expr) ir.Map {
	var m ir.Map
	for _, v := range f.flatten(f.evalAll(subscripts)) {
		a := f.space.affine(v)
		if slices.ContainsFunc(a.Axes(), m.Uses) {
			panic(failf("an index may appear in only one subscript of a tensor").at(subscripts[0].At()))
		}
		m = append(m, a)
	}
	return m.Within(ir.Dims(f.space.sizes...))
}
