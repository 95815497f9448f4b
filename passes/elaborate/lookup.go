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
	spread := p.view(indices.Node, dims, ir.Select(rank, ir.AxesExcept(indices.rank())...))
	at := withBatch(ir.Select(rank, append([]int{-1}, row...)...), rank, true, table.Shape.HasBatch())
	return tensor{Node: p.g.Gather(table.Node, spread, table.lead(), at)}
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
