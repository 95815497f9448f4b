package scores

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// findBand returns the keys outside of which a matrix adds nothing to its reductions, or nil if there are none such.
// It tries both sides of each diagonal along which some comparison changes.
func findBand(m *Matrix) *plan.Band {
	open := m.openBand()
	band := open

	survey := newRegion(m, open.To, true)
	survey.addsNothing()
	for _, edge := range survey.edges {
		if newRegion(m, edge, true).addsNothing() {
			band.To = edge
		}
		if newRegion(m, edge, false).addsNothing() {
			band.From = edge
		}
	}
	if band == open {
		return nil
	}
	return &band
}

// openBand returns the band that holds all keys.
func (m *Matrix) openBand() plan.Band {
	beyondAll := m.Shape[m.Queries].Size + m.Shape[m.Keys].Size
	return plan.Band{From: plan.Edge{Plus: -beyondAll}, To: plan.Edge{Plus: beyondAll}}
}

// hasWindow reports whether a query leaves out the keys that are far behind it.
func (m *Matrix) hasWindow() bool { return m.Band != nil && m.Band.From != m.openBand().From }

// HasOneQuery reports whether the matrix is a row for each head, as it is in one step of a stream.
func (m *Matrix) HasOneQuery() bool { return m.Shape[m.Queries].IsUnit() }

// region folds constants in the part of a matrix that lies on one side of a diagonal.
type region struct {
	*Matrix
	edge    plan.Edge
	isAhead bool // it holds the keys from the edge on, and not those before it

	folded map[*ir.Node]folding
	edges  []plan.Edge // of all the comparisons that it has met
}

// folding is the Const that a node is all over a region, or nil, when the matrix indexes it in some way.
type folding struct {
	at    ir.Map
	value *ir.Node
}

func newRegion(m *Matrix, edge plan.Edge, isAhead bool) *region {
	return &region{Matrix: m, edge: edge, isAhead: isAhead, folded: map[*ir.Node]folding{}}
}

// addsNothing reports whether every reduction would give the same without the region.
func (r *region) addsNothing() bool {
	all := true
	for _, n := range r.Reductions {
		neutral := 0.0
		if n.Op == ir.ReduceMax {
			neutral = math.Inf(-1)
		}
		term := r.fold(n.Args[slices.IndexFunc(n.Args, r.Has)], ir.Identity(len(r.Shape)))
		all = all && is(term, neutral)
	}
	return all
}

func is(constant *ir.Node, value float64) bool { return constant != nil && constant.Is(value) }

func constant(t ir.Type, value float64) *ir.Node {
	return &ir.Node{Op: ir.Const, Type: t, Value: value}
}

// fold returns the Const that n[at(i)] is at every point i of the region, or nil.
func (r *region) fold(n *ir.Node, at ir.Map) *ir.Node {
	switch {
	case n.Op == ir.Const:
		return n
	case !at.Uses(r.Keys), !at.Uses(r.Queries) && !r.HasOneQuery():
		return nil
	case n.Op == ir.View:
		return r.fold(n.Args[0], n.Maps[0].After(at, len(r.Shape)))
	case !n.Op.IsElementwise():
		return nil
	}
	if known, ok := r.folded[n]; !ok || !known.at.Equal(at) {
		r.folded[n] = folding{at, r.foldElementwise(n, at)}
	}
	return r.folded[n].value
}

func (r *region) foldElementwise(n *ir.Node, at ir.Map) *ir.Node {
	if edge, holdsAhead, ok := r.diagonal(n, at); ok {
		return r.decide(edge, holdsAhead)
	}
	args := make([]*ir.Node, len(n.Args))
	for k, arg := range n.Args {
		args[k] = r.fold(arg, at)
	}
	if slices.Contains(args, nil) || n.Op == ir.Where || n.Op.OnlyMoves() {
		return absorb(n.Op, args)
	}
	if value, ok := n.Op.Fold(n.Type, args); ok {
		return constant(n.Type, value)
	}
	return nil
}

// decide returns the truth in the region of a comparison that changes at an edge, or nil.
func (r *region) decide(edge plan.Edge, holdsAhead bool) *ir.Node {
	if !slices.Contains(r.edges, edge) {
		r.edges = append(r.edges, edge)
	}
	switch {
	case edge != r.edge:
		return nil
	case holdsAhead == r.isAhead:
		return constant(ir.Bool, 1)
	}
	return constant(ir.Bool, 0)
}

// absorb returns the argument that decides an operation whatever the others are, or nil. It takes those to be finite:
// what a mask hides is meant to have no effect.
func absorb(op ir.Op, args []*ir.Node) *ir.Node {
	x, y := args[0], args[len(args)-1]
	switch hidden := math.Inf(-1); {
	case op == ir.Where && is(x, 0), op == ir.Where && x == nil && y != nil && is(args[1], y.Value):
		return y
	case op == ir.Where && x != nil:
		return args[1]
	case op.OnlyMoves(), (op == ir.Add || op == ir.Sub) && is(x, hidden):
		return x
	case (op == ir.Mul || op == ir.And || op == ir.Div) && is(x, 0):
		return x
	case op == ir.Add && is(y, hidden), (op == ir.Mul || op == ir.And) && is(y, 0):
		return y
	}
	return nil
}

// diagonal returns the edge at which a comparison of a query's number with a key's changes, and whether it holds from there on.
func (r *region) diagonal(n *ir.Node, at ir.Map) (edge plan.Edge, holdsAhead, ok bool) {
	if n.Op != ir.Less && n.Op != ir.LessEqual {
		return edge, false, false
	}
	margin := newLinear(len(r.Shape)) // the comparison holds where this is not negative
	if !margin.add(n.Args[1], at, 1) || !margin.add(n.Args[0], at, -1) {
		return edge, false, false
	}
	if n.Op == ir.Less {
		margin.Offset--
	}
	slope := margin.Steps[r.Keys]
	if r.HasOneQuery() {
		margin.Steps[r.Queries] = -slope // any step will do for an index that is 0
	}
	if len(margin.Axes()) != 2 || slope*slope != 1 || margin.Steps[r.Queries] != -slope {
		return edge, false, false
	}
	edge.Plus = -slope * margin.Offset
	for i, factor := range margin.lengths {
		edge.Lengths[i] = -slope * factor
	}
	if slope < 0 {
		edge.Plus++ // past the last key for which it holds
	}
	return edge, slope > 0, true
}
