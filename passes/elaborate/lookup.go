package elaborate

import "github.com/netc/netc/ir"

// rows looks classes up along the first axis of a table. Only they are known to be in range.
func (p *pass) rows(table, indices tensor, sparse bool) tensor {
	table = p.real(table)
	switch {
	case table.rank() == 0 || table.dims()[0].Varies():
		panic(mismatch(table, "the table", "a tensor with a fixed number of rows"))
	case indices.classes == 0:
		panic(mismatch(indices, "an index", "declared with class(COUNT) or byte"))
	case indices.classes > table.dims()[0].Size:
		panic(failf("%d rows are too few for %d classes", table.dims()[0].Size, indices.classes))
	}
	if sparse && table.Op == ir.Read && table.Var.Role == ir.Parameter {
		table.Var.Sparse = true
	}
	dims := append(indices.dims(), table.dims()[1:]...)
	rank, row := len(dims), ir.AxesExcept(len(dims))[indices.rank():]
	if table.Shape.HasBatch() {
		indices.Node = p.perExample(indices.Node)
	}
	spread := p.view(indices.Node, dims, ir.Select(rank, ir.AxesExcept(indices.rank())...))
	at := withBatch(ir.Select(rank, append([]int{-1}, row...)...), rank, indices.Shape.HasBatch(), table.Shape.HasBatch())
	return tensor{Node: p.g.Gather(table.Node, spread, table.lead(), at)}
}

// asClass is how numbers become indices, so it leaves none out of range.
func (p *pass) asClass(x tensor, classes value) tensor {
	const exact = 1 << 24
	var names []string
	if is[list](classes) {
		names = each(p.elaborator, classes, "the name of a class", func(v value, role string) string { return string(as[text](v, role, "a string")) })
		classes = number(len(names))
	}
	count := asSize(classes, "the count")
	if count > exact {
		panic(failf("numbers can tell at most %d classes apart, not %d", exact, count))
	}
	x = tensor{Node: p.g.Cast(x.Node, ir.Float)}
	held := p.where(p.apply(ir.LessEqual, number(0), x), p.apply(ir.Min, x, number(count-1)), number(0)).(tensor)
	result := tensor{p.g.Cast(p.g.Apply(ir.StopGradient, held.Node), ir.Int), count}
	if names != nil {
		p.classNames[result.Node] = names
	}
	return result
}

// indexed checks that x and indices agree in all axes but one, and gives both a batch.
// It returns the nodes' axis, and the map that leaves it to the indices.
func (p *pass) indexed(x, indices tensor, along value) (values, at *ir.Node, axis int, m ir.Map) {
	axis = axisOf(along, x.dims())
	switch {
	case indices.classes == 0:
		panic(mismatch(indices, "an index", "a class, such as as_class(…) gives"))
	case indices.rank() != x.rank() || !indices.dims().With(axis, 1).Equal(x.dims().With(axis, 1)):
		panic(failf("the shapes %s and %s must agree in every axis but %d", sizesOf(x.Shape), sizesOf(indices.Shape), axis))
	}
	m = ir.Identity(x.rank() + 1)
	m[axis+1].Steps[axis+1] = 0
	return p.perExample(p.real(x).Node), p.perExample(indices.Node), axis + 1, m
}

func (p *pass) gather(x, indices tensor, along value) tensor {
	values, at, axis, m := p.indexed(x, indices, along)
	if d := values.Shape[axis]; d.Varies() || d.Size < indices.classes {
		panic(failf("an axis of %s does not always have an element for each of %d classes", sizeOf(d), indices.classes))
	}
	return tensor{Node: p.g.Gather(values, at, axis, m)}
}

func (p *pass) scatterAdd(x, indices tensor, along value) tensor {
	values, at, axis, m := p.indexed(x, indices, along)
	if !values.Shape.Equal(at.Shape) {
		panic(failf("the shapes %s and %s do not match", sizesOf(x.Shape), sizesOf(indices.Shape)))
	}
	return tensor{Node: p.g.Scatter(values, at, axis, shapeOf(true, x.dims().With(axis-1, indices.classes)), m)}
}

// settleSparse leaves sparse only the tables that a loss reaches by nothing but looking up the data's own classes.
func settleSparse(loss *ir.Node) {
	for _, n := range ir.Reachable(loss) {
		for _, source := range n.Sources() {
			if source.Op == ir.Read && source.Var.Sparse && (n.Op != ir.Gather || n.Axis != 0 || !isData(n.Args[1])) {
				source.Var.Sparse = false
			}
		}
	}
}

// isData reports whether n is an input or a target, or a view of one.
func isData(n *ir.Node) bool {
	for n.Op == ir.View {
		n = n.Args[0]
	}
	return n.Op == ir.Read && (n.Var.Role == ir.Input || n.Var.Role == ir.Target)
}
