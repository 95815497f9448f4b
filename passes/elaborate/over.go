package elaborate

import (
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// space is the points that an over statement runs through.
type space struct {
	dims  ir.Shape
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
		within.dims = append(within.dims, each(f.elaborator, limits[i], "the limit of "+r.Name.Text, asDim)...)
	}
	if len(within.dims) > 2*maxRank || volume(within.dims.Sizes()) > maxPoints {
		panic(failf("the ranges %s hold too many points", sizesOf(within.dims)))
	}
	if isEmpty(within.dims) {
		panic(failf("the ranges %s are empty even at the bounds", sizesOf(within.dims)))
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
		panic(failf("indices can only be added, subtracted and multiplied by whole numbers"))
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

// define builds a view, a placement, a sum or a contraction, whichever the statement spells.
func (f *frame) define(s *dsl.Define) {
	if f.space == nil {
		panic(failf("a tensor is defined element by element only inside over; elsewhere write %s = …", s.Name.Text))
	}
	f.group = s.Name.Text
	operands := f.factors(s.Value)
	at := f.indexMap(s.Indices)
	points, rank := f.space.dims, len(f.space.dims)
	dims := make(ir.Shape, len(at))
	for axis, a := range at {
		if low, _ := a.Range(points); low < 0 {
			panic(failf("axis %d of %s is indexed from %d", axis, s.Name.Text, low))
		}
		var ok bool
		if dims[axis], ok = extent(a, points); !ok || !f.staysWithin(a, points, dims[axis]) {
			panic(failf("the size of axis %d of %s must follow from one run-time length", axis, s.Name.Text))
		}
	}
	if !s.Sums && at.Repeats(points) {
		panic(failf("several terms reach one element of %s; write += to add them", s.Name.Text))
	}

	batched := slices.ContainsFunc(operands, func(x ir.Operand) bool { return x.Shape.HasBatch() })
	shape := shapeOf(batched, dims)
	var result *ir.Node
	if len(operands) == 2 {
		result = f.contract(points, operands[0], operands[1], dims, at)
	} else if back, ok := at.Inverse(points, shape.Example()); ok && !at.Repeats(points) {
		result = f.view(operands[0].Node, dims, operands[0].At.After(back, len(dims)))
	} else {
		terms := f.view(operands[0].Node, points, operands[0].At)
		if m := withBatch(at, rank, batched, batched); at.Repeats(points) {
			result = f.g.Reduce(ir.Sum, terms, shape, m)
		} else {
			result = f.g.Place(shape, 0, []*ir.Node{terms}, []ir.Map{m})
		}
	}
	f.space.outer.bind(s.Name, tensor{Node: result})
}

// extent returns one more than the greatest value of an index, if a size can express that.
func extent(a ir.Affine, points ir.Shape) (size ir.Dim, ok bool) {
	size, ok = ir.Dim{Size: a.Offset + 1}, true
	for axis, step := range a.Steps {
		if ok && step > 0 {
			size, ok = addDims(size, points[axis].Plus(-1).Times(step))
		}
	}
	return size, ok
}

// contract is ir.Graph.Contract with shapes and maps for one example.
func (p *pass) contract(points ir.Shape, a, b ir.Operand, dims ir.Shape, at ir.Map) *ir.Node {
	batched := a.Shape.HasBatch() || b.Shape.HasBatch()
	domain := points
	if batched {
		domain = append(ir.Shape{ir.Batch}, points...)
	}
	a.At = withBatch(a.At, len(points), batched, a.Shape.HasBatch())
	b.At = withBatch(b.At, len(points), batched, b.Shape.HasBatch())
	return p.g.Contract(domain, a, b, shapeOf(batched, dims), withBatch(at, len(points), batched, batched))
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
	points := f.space.dims
	for axis, d := range x.dims() {
		if low, high := at[axis].Range(points); low < 0 || high >= d.Size {
			panic(failf("axis %d of %s is indexed from %d to %d%s", axis, x, low, high, atTheBound(append(points.Pick(at[axis].Axes()), d)...)).at(e.At()))
		}
		if !f.staysWithin(at[axis], points, d) {
			panic(failf("axis %d of %s is indexed beyond its end at some run-time lengths", axis, x).at(e.At()))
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
	return m.Within(f.space.dims)
}
