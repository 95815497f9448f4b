package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// onlyDemanded computes just one row of each value of which only that is read. So the last layer of a transformer
// works on the token that is classified, or on the last of a prompt.
func onlyDemanded(p ir.Program) ir.Program {
	rows := findDemands(p)
	if len(rows) == 0 {
		return p
	}
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		n := *old
		n.Args = slices.Clone(args)
		c := rowCutter{g, rows}
		if wanted, isCut := rows[old]; isCut {
			return c.cut(old, n, wanted)
		}
		if slices.ContainsFunc(old.Args, c.isCut) {
			return c.reader(old, n)
		}
		return nil
	})
}

// row is one index along an axis: a number, or a scalar that follows from the run-time lengths.
type row struct {
	axis, at int
	index    *ir.Node
}

// whole is the demand of a user that reads more than a row.
var whole = row{axis: -1}

// findDemands returns the nodes that can be computed for just the row that all their users read.
func findDemands(p ir.Program) map[*ir.Node]row {
	demands, rows, fixed := map[*ir.Node]row{}, map[*ir.Node]row{}, ir.Fixed{}
	demand := func(n *ir.Node, r row) {
		if earlier, isKnown := demands[n]; isKnown && earlier != r {
			r = whole
		}
		demands[n] = r
	}
	nodes := p.Nodes()
	for _, n := range nodes {
		if n.Op == ir.Previous {
			demand(n.Next, whole)
		}
	}
	for _, root := range p.Roots() {
		demand(root, whole)
	}
	for _, n := range slices.Backward(nodes) {
		wanted, targets := demands[n], []int(nil)
		if wanted != whole && !fixed.Has(n) {
			_, targets = follow(n, wanted.axis)
		}
		if targets != nil {
			rows[n] = wanted
		}
		for k, arg := range n.Args {
			switch {
			case targets == nil:
				demand(arg, rowRead(n, k))
			case targets[k] < 0:
				demand(arg, whole)
			default:
				demand(arg, row{targets[k], wanted.at, wanted.index})
			}
		}
	}
	return rows
}

// rowRead returns the row that a node reads of its k'th argument.
func rowRead(n *ir.Node, k int) row {
	if n.Op == ir.Gather && k == 0 && isFromLengths(n.Args[1].BeneathViews()) {
		return row{axis: n.Axis, index: n.Args[1].BeneathViews()}
	}
	if n.Op == ir.View || n.Op == ir.Contract {
		for axis, index := range n.Maps[k].Within(n.Points(k)) {
			if len(index.Axes()) == 0 && !n.Args[k].Shape[axis].IsUnit() {
				return row{axis: axis, at: index.Offset}
			}
		}
	}
	return whole
}

// isFromLengths reports whether n is a scalar that depends on nothing but the run-time lengths.
func isFromLengths(n *ir.Node) bool {
	isScalar := n.Shape.Len() <= 1 && !n.Shape.HasBatch()
	readsData := n.Op == ir.Read && n.Var.Role != ir.Setting
	return isScalar && !readsData && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !isFromLengths(arg) })
}

// follow returns the axis of a node's points that an axis of its result is, and the one that this is in each argument,
// or -1 where there is none. It returns no targets if a row of the result needs more than that row of them.
func follow(n *ir.Node, axis int) (along int, targets []int) {
	same := slices.Repeat([]int{axis}, len(n.Args))
	switch {
	case n.Op.IsElementwise() && n.Op != ir.Store, n.Op == ir.Pack && axis != n.Axis:
		return axis, same
	case n.Op == ir.View:
		along = axis
	case n.Op == ir.Sum, n.Op == ir.ReduceMax, n.Op == ir.Contract, n.Op == ir.Place && len(n.Args) == 1:
		var isPlain bool
		along, isPlain = n.ResultMap()[axis].Plain()
		if !isPlain || n.Points(0)[along] != n.Shape[axis] {
			return along, nil
		}
		if n.Op != ir.Contract {
			return along, []int{along}
		}
	default:
		return along, nil
	}
	for k, arg := range n.Args {
		target := n.Maps[k].IndexedBy(along)
		if target >= 0 {
			if plain, _ := n.Maps[k][target].Plain(); plain != along || arg.Shape[target] != n.Points(k)[along] {
				return along, nil
			}
		}
		targets = append(targets, target)
	}
	return along, targets
}

// rowCutter builds nodes whose demanded axis has one element.
type rowCutter struct {
	*ir.Graph
	rows map[*ir.Node]row
}

func (c rowCutter) isCut(old *ir.Node) bool {
	_, isCut := c.rows[old]
	return isCut
}

// cut returns a row of an old node, of which n is the copy.
func (c rowCutter) cut(old *ir.Node, n ir.Node, r row) *ir.Node {
	along, targets := follow(old, r.axis)
	n.Shape = n.Shape.With(r.axis, 1)
	if n.Op == ir.Contract {
		n.Domain = n.Domain.With(along, 1)
	}
	for k, target := range targets {
		if target >= 0 && !c.isCut(old.Args[k]) {
			n.Args[k] = c.pick(n.Args[k], row{target, r.at, r.index})
		}
	}
	if n.Op == ir.View {
		return simplify.Builder{Graph: c.Graph}.View(n.Args[0], n.Shape, n.Maps[0])
	}
	return c.Add(n)
}

// pick returns a row of a new node that others need whole. What has no memory of its own is made again.
func (c rowCutter) pick(x *ir.Node, r row) *ir.Node {
	shape := x.Shape.With(r.axis, 1)
	if _, targets := follow(x, r.axis); targets != nil && (x.Inline || x.Op == ir.View) {
		n := *x
		n.Args = slices.Clone(x.Args)
		return c.cut(x, n, r)
	}
	switch {
	case x.Op == ir.Const:
		return c.Const(x.Type, shape, x.Value)
	case r.index == nil:
		return c.Slice(x, r.axis, r.at, 1, 1)
	}
	index := c.scalar(r.index)
	first := ir.Identity(len(shape))
	first[r.axis].Steps[r.axis] = 0
	return c.Gather(x, c.View(index, shape, ir.AtOrigin(len(shape), len(index.Shape))), r.axis, first)
}

// scalar copies an old index, whose turn may not have come yet.
func (c rowCutter) scalar(old *ir.Node) *ir.Node {
	args := make([]*ir.Node, len(old.Args))
	for k, arg := range old.Args {
		args[k] = c.scalar(arg)
	}
	return c.Like(old, args...)
}

// reader returns the copy n of an old node that reads a row, given that it gets nothing else.
func (c rowCutter) reader(old *ir.Node, n ir.Node) *ir.Node {
	if n.Op == ir.Gather {
		return c.View(n.Args[0], n.Shape, n.Maps[0])
	}
	n.Maps = slices.Clone(n.Maps)
	for k, arg := range old.Args {
		if c.isCut(arg) {
			n.Maps[k] = n.Maps[k].Clone()
			n.Maps[k][c.rows[arg].axis].Offset = 0
		}
	}
	return c.Add(n)
}
