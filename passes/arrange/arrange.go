// Package arrange chooses the order in memory of every value. Contractions decide, and copy an operand
// where they must; everything else follows its arguments.
package arrange

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
	"github.com/netc/netc/passes/scores"
)

type arranger struct {
	Layouts
	machine     *plan.Machine
	training    bool
	g           *ir.Graph
	cycles      ir.Loops // of the old nodes
	fixed       ir.Fixed
	updated     map[*ir.Node]*ir.Variable // the variable that an old node reaches through elementwise nodes
	onlyUpdates map[*ir.Node]bool         // old nodes that are used in no other way
	footprints  map[*ir.Node]int
	scores      map[*ir.Node]*scores.Matrix // of the old nodes
}

// Program arranges a program, and those of its variables that an earlier program has not.
// Each assigned value then ends in a Store.
func Program(p ir.Program, m *plan.Machine, variables Variables, training bool) (ir.Program, Layouts) {
	a := arranger{
		Layouts: Layouts{map[*ir.Node]Arrangement{}, variables}, machine: m, training: training,
		cycles: p.Loops(), fixed: ir.Fixed{}, footprints: map[*ir.Node]int{},
	}
	a.findUpdates(p)
	a.findScores(p)
	p = p.Rewrite(a.node)
	for _, stage := range p {
		for i, assign := range stage.Assigns {
			stage.Assigns[i].Value = a.assignment(assign.To, assign.Value)
		}
	}
	return p, a.Layouts
}

func (a *arranger) node(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
	a.g = g
	if old.Op == ir.Contract && a.machine.IsGPU {
		return a.contractionOnGPU(old, args)
	}
	if old.Op == ir.Contract {
		return a.apart(old, a.contraction(old, args))
	}
	if !a.onlyUpdates[old] {
		for k := range args {
			args[k] = a.withoutPanels(args[k])
		}
	}
	switch old.Op {
	case ir.Arrange:
		return a.alongAxis(args[0], old.Axis)
	case ir.Pack:
		return a.words(old, args[0])
	case ir.Rank, ir.Suppress: // routines read whole rows
		for k, arg := range args {
			args[k] = a.copyAs(arg, Arrangement{}.Covering(arg.Shape))
		}
	}
	n := g.Like(old, args...)
	if n.Op != ir.Read && n.Op != ir.Append {
		a.arrangements[n] = a.inherit(n, a.updated[old])
	}
	return n
}

// apart keeps a product that is computed again from becoming the node that it repeats.
func (a *arranger) apart(old, n *ir.Node) *ir.Node {
	twin := *n
	twin.Again = old.Again
	added := a.g.Add(twin)
	a.arrangements[added] = a.arrangements[n]
	return added
}

func (a *arranger) assignment(to *ir.Variable, value *ir.Node) *ir.Node {
	a.g.Origin = value.Origin
	n := a.g.Add(ir.Node{Op: ir.Store, Type: value.Type, Shape: value.Shape, Args: []*ir.Node{value}, Var: to})
	a.arrangements[n] = a.OfVariable(to, value.Shape)
	return n
}

// findScores leaves out those that training keeps whole, whose products each do better to choose for themselves.
func (a *arranger) findScores(p ir.Program) {
	a.scores = map[*ir.Node]*scores.Matrix{}
	for _, matrix := range scores.Find(p.Nodes(), a.machine) {
		isRecomputed := slices.ContainsFunc(matrix.Nodes, func(n *ir.Node) bool { return n.Again })
		if a.training && matrix.Sums(matrix.Queries) && !isRecomputed {
			continue
		}
		for _, n := range matrix.Nodes {
			a.scores[n] = matrix
		}
	}
}

func (a *arranger) findUpdates(p ir.Program) {
	a.updated, a.onlyUpdates = map[*ir.Node]*ir.Variable{}, map[*ir.Node]bool{}
	for _, stage := range p {
		for _, assign := range stage.Assigns {
			if assign.To.Role != ir.Output {
				a.updated[assign.Value] = assign.To.Owner()
			}
		}
	}
	usedOtherwise := map[*ir.Node]bool{}
	for _, n := range slices.Backward(p.Nodes()) {
		a.onlyUpdates[n] = a.updated[n] != nil && n.Op.IsElementwise() && !usedOtherwise[n]
		for _, arg := range n.Args {
			usedOtherwise[arg] = usedOtherwise[arg] || !a.onlyUpdates[n]
			if a.onlyUpdates[n] {
				a.updated[arg] = a.updated[n]
			}
		}
	}
}

// copyAs returns x in memory of its own, which a contraction will read.
func (a *arranger) copyAs(x *ir.Node, want Arrangement) *ir.Node {
	n := a.g.Add(ir.Node{
		Op: ir.Copy, Type: x.Type, Shape: x.Shape, Args: []*ir.Node{x},
		Axis: want.Minor(), PanelWidth: uint16(want.panel),
	})
	if _, known := a.arrangements[n]; !known {
		a.arrangements[n] = want
	}
	return n
}

// alongAxis returns x with an axis innermost, and copies it only if it must.
func (a *arranger) alongAxis(x *ir.Node, minor int) *ir.Node {
	if have := a.ArrangementOf(x); have.Minor() != minor {
		return a.copyAs(x, have.withMinor(minor).Covering(x.Shape))
	}
	return x
}

// withoutPanels returns x in a form that any affine map can index.
func (a *arranger) withoutPanels(x *ir.Node) *ir.Node {
	if have := a.ArrangementOf(x); have.panel > 0 {
		return a.copyAs(x, Arrangement{order: have.order})
	}
	return x
}

func (a *arranger) inherit(n *ir.Node, updated *ir.Variable) Arrangement {
	switch {
	case n.Op == ir.Const, n.Op == ir.Index:
		return Arrangement{}
	case n.Op == ir.Pack:
		return a.ArrangementOf(n.Args[0]).Covering(n.Shape)
	case n.Op == ir.View:
		return a.ArrangementOf(n.Args[0]).pulled(n.Maps[0])
	case updated != nil:
		return Arrangement{order: a.OfVariable(updated, n.Shape).order}
	case n.Op == ir.Gather, n.Op == ir.Previous, n.Op.IsRoutine():
		return Arrangement{}.Covering(n.Shape)
	}
	k := a.dominantArg(n)
	from := a.ArrangementOf(n.Args[k]).Covering(n.Points(k))
	if n.Op.IsElementwise() {
		return Arrangement{order: from.order, deliberate: from.deliberate}
	}
	return from.pushed(n.Maps[k]).Covering(n.Shape)
}

// dominantArg returns the argument that is most costly to read against its grain.
func (a *arranger) dominantArg(n *ir.Node) int {
	best, bestWeight := 0, 0
	for k, arg := range n.Args {
		weight := 2 * a.footprint(arg) // so that a deliberate arrangement only breaks ties
		if a.ArrangementOf(arg).deliberate {
			weight++
		}
		if weight > bestWeight && n.Op != ir.Scatter {
			best, bestWeight = k, weight
		}
	}
	return best
}

// footprint returns the size of the largest tensor in memory that n is computed from, up to n's own.
func (a *arranger) footprint(n *ir.Node) int {
	size, known := a.footprints[n]
	if known {
		return size
	}
	size = n.Shape.Len()
	if isInlined := n.Op <= ir.View && n.Op != ir.Read; isInlined {
		largest := 0
		for _, arg := range n.Args {
			largest = max(largest, a.footprint(arg))
		}
		size = min(size, largest)
	}
	a.footprints[n] = size
	return size
}
