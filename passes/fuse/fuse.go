// Package fuse divides a program into groups, each of which becomes one kernel, and puts them in order.
//
// Most nodes are inlined wherever they are used. The others are roots: a group computes each once, and stores it if
// another group reads it. The parts of a Place and the steps of a recurrence are computed where they belong.
package fuse

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/arrange"
	"github.com/netc/netc/passes/plan"
)

// Fusion is a program as groups.
type Fusion struct {
	arrange.Layouts
	roots
	Loops     ir.Loops
	Home      map[*ir.Node]Part     // the roots that are computed straight into a Place
	Delivered map[*ir.Variable]Part // the inputs that arrive in one
	Shared    map[*ir.Node]bool     // the roots that another group loads
	Blocks    map[*ir.Node]ir.Shape // of those that only a band uses, as much as it holds at a time

	groups     []*Group
	producer   map[*ir.Node]*Group
	escapes    map[*ir.Node]bool // the roots that a group outside their loop loads
	lastReader map[reading]*Group
	clock      int
}

// reading is a use of a stored value by a group that reduces, or by one that does not.
type reading struct {
	node    *ir.Node
	reduces bool
}

// Program gathers the roots of an arranged program into groups.
func Program(p ir.Program, m *plan.Machine, arranged arrange.Layouts, training bool) *Fusion {
	components := ir.Components(p.Nodes())
	cycles := ir.LoopsOf(components)
	f := &Fusion{
		Layouts: arranged, roots: findRoots(m, components, cycles, assignStages(p, components, training)), Loops: cycles,
		producer: map[*ir.Node]*Group{}, Home: map[*ir.Node]Part{}, lastReader: map[reading]*Group{},
		Delivered: map[*ir.Variable]Part{}, Shared: map[*ir.Node]bool{}, escapes: map[*ir.Node]bool{}, Blocks: map[*ir.Node]ir.Shape{},
	}
	f.findHomes(slices.Concat(components...))
	for _, nodes := range components {
		carries := slices.DeleteFunc(slices.Clone(nodes), func(n *ir.Node) bool { return n.Op != ir.Previous })
		for _, previous := range carries {
			f.beginCarry(previous)
		}
		first := len(f.groups)
		for _, n := range nodes {
			f.fuseNode(n)
		}
		for _, previous := range carries {
			f.endCarry(previous)
		}
		if l := cycles[nodes[0]]; l != nil {
			f.closeLoop(l, first)
		}
	}
	return f
}

func (f *Fusion) fuseNode(n *ir.Node) {
	switch {
	case n.Op == ir.Place:
		f.assemble(n)
	case f.IsRoot[n] && n.Op != ir.Previous:
		g, reads := f.groupFor(n), f.expressions[n].reads
		if n.Op.IsReduction() {
			g.Reductions = append(g.Reductions, n)
		}
		for _, rd := range reads {
			f.lastReader[reading{rd.Node, len(g.Reductions) > 0}] = g
		}
		f.producer[n] = g
		f.add(g, Result{Value: n}, reads)
	}
}

// groupFor returns the group that produces one of n's reads, or else one that shares a read with it, or else a new one.
func (f *Fusion) groupFor(n *ir.Node) *Group {
	reads := f.expressions[n].reads
	for _, rd := range reads {
		if g := f.producer[rd.Node]; g != nil && g.Computes(rd.Node) && g.takesEpilogue(n) && f.fits(g, n) {
			return g
		}
	}
	for _, rd := range reads {
		g := f.lastReader[reading{rd.Node, n.Op.IsReduction()}]
		if g != nil && len(g.Reductions) < maxReductions && f.areSiblings(g.Results[0].Value, n) && f.fits(g, n) {
			return g
		}
	}
	g := f.newGroup(f.Stage[n])
	g.Accumulates, g.Loop = f.accumulates(n), f.Loops[n]
	return g
}

func (f *Fusion) newGroup(stage int) *Group {
	f.clock++
	g := &Group{Stage: stage, born: f.clock, position: f.clock}
	f.groups = append(f.groups, g)
	return g
}

func (f *Fusion) add(g *Group, r Result, reads []Read) {
	g.Results = append(g.Results, r)
	for _, rd := range reads {
		from := f.producer[rd.Node]
		if from == g || slices.Contains(g.Reads, rd) {
			continue
		}
		g.Reads = append(g.Reads, rd)
		if from != nil {
			f.Shared[rd.Node], f.escapes[rd.Node] = true, f.escapes[rd.Node] || g.Loop != f.Loops[rd.Node]
			g.need(from)
		}
	}
	if !g.closed {
		f.clock++
		g.position = f.clock
	}
}

// fits reports whether adding n to a group leaves it one kernel, and leaves the groups in a possible order.
func (f *Fusion) fits(g *Group, n *ir.Node) bool {
	reads := f.expressions[n].reads
	if g.Stage != f.Stage[n] || g.Loop != f.Loops[n] || !g.hasRoom(reads) ||
		f.ArrangementOf(n).Minor() != f.ArrangementOf(g.Results[0].Value).Minor() {
		return false
	}
	for _, rd := range reads {
		switch from := f.producer[rd.Node]; {
		case from == g && rd.view != nil, from != nil && g.closed && from.position > g.position:
			return false
		}
	}
	return true
}

// areSiblings reports whether two roots have the same loops.
func (f *Fusion) areSiblings(a, b *ir.Node) bool {
	both := func(test func(ir.Op) bool) bool { return test(a.Op) && test(b.Op) && a.Shape.Equal(b.Shape) }
	if both(func(op ir.Op) bool { return op == ir.Sum || op == ir.ReduceMax }) {
		return a.Points(0).Equal(b.Points(0)) && a.Maps[0].Equal(b.Maps[0]) && f.accumulates(a) == f.accumulates(b)
	}
	return both(func(op ir.Op) bool { return op.IsElementwise() && op != ir.Copy })
}

func (g *Group) takesEpilogue(n *ir.Node) bool {
	switch {
	case g.Accumulates, n.Op.IsReduction():
		return false
	case n.Op == ir.Copy && !n.IsAssignment():
		return false // it exists to have another arrangement
	case n.IsAssignment() && g.closed && n.Var.Role != ir.Output:
		return false // what needs the group may also need the variable's old value
	case len(g.Reductions) > 0 && !n.Shape.HasBatch():
		// The weights may lie in panels, which only a plain axis can walk.
		first := g.Reductions[0]
		_, plain := first.ResultMap().Inverse(first.Points(0), first.Shape)
		return plain
	}
	return true
}

// accumulates reports whether a reduction adds into memory: because its points do not come grouped
// by their element, or because its sums are so long that they are better taken a block at a time.
func (f *Fusion) accumulates(n *ir.Node) bool {
	if !n.Op.IsReduction() || n.Op == ir.ReduceMax {
		return false
	}
	domain := n.Points(0)
	if n.Op == ir.Scatter || !n.ResultMap().Tiles(domain, n.Shape) {
		return true
	}
	depth := domain.Len() / n.Shape.Len()
	rereads := n.Op == ir.Contract && domain.Len() > max(n.Args[0].Shape.Len(), n.Args[1].Shape.Len())
	return depth > f.Machine.MaxBatchDepth() && domain.SpansBatch() && !n.Shape.HasBatch() || depth > f.Machine.MaxDepth() && rereads || depth > 16*f.Machine.MaxDepth()
}
