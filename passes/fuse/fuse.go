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
	"github.com/netc/netc/passes/scores"
)

// Fusion is a program as groups. Later passes only read it.
type Fusion struct {
	arrange.Layouts
	Stages    []Stage // starting with PrepareStage
	IsRoot    map[*ir.Node]bool
	Stage     map[*ir.Node]int      // PrepareStage, or the first stage that needs the node
	Producer  map[*ir.Node]*Group   // of each root
	Home      map[*ir.Node]Part     // the roots that are computed straight into a Place
	Delivered map[*ir.Variable]Part // the inputs that arrive in one
	Shared    map[*ir.Node]bool     // the roots that another group loads
	Scores    []*scores.Matrix
}

// Stage is the groups of a stage, in order.
type Stage struct {
	Name   string
	Groups []*Group
}

// fuser builds a Fusion.
type fuser struct {
	*Fusion
	machine     *plan.Machine
	loops       ir.Loops
	expressions map[*ir.Node]expression
	groups      []*Group
	lastReader  map[reading]*Group
	inBlocks    map[*ir.Node]bool // the reductions that a loop over scores adds up a block at a time
	clock       int
}

// reading is a use of a stored value by a group that reduces, or by one that does not.
type reading struct {
	node    *ir.Node
	reduces bool
}

// Program gathers the roots of an arranged program into groups, and schedules those.
func Program(p ir.Program, m *plan.Machine, arranged arrange.Layouts, training bool) *Fusion {
	components := ir.Components(p.Nodes())
	f := &fuser{
		Fusion: &Fusion{
			Layouts:   arranged,
			Stages:    []Stage{{Name: "prepare"}},
			Stage:     assignStages(p, components, training),
			IsRoot:    map[*ir.Node]bool{},
			Producer:  map[*ir.Node]*Group{},
			Home:      map[*ir.Node]Part{},
			Delivered: map[*ir.Variable]Part{},
			Shared:    map[*ir.Node]bool{},
		},
		machine:     m,
		loops:       ir.LoopsOf(components),
		expressions: map[*ir.Node]expression{},
		lastReader:  map[reading]*Group{},
		inBlocks:    map[*ir.Node]bool{},
	}
	nodes := slices.Concat(components...)
	f.findScores(nodes)
	if m.IsGPU {
		f.hoistSettings(nodes)
	}
	f.findRoots(nodes)
	f.findHomes(nodes)
	for _, component := range components {
		f.fuseComponent(component)
	}

	for _, stage := range p {
		f.Stages = append(f.Stages, Stage{Name: stage.Name})
	}
	for _, g := range f.schedule() {
		f.Stages[g.Stage].Groups = append(f.Stages[g.Stage].Groups, g)
	}
	return f.Fusion
}

// findScores leaves out those that the forward stage keeps for the backward one.
func (f *fuser) findScores(nodes []*ir.Node) {
	isKept := func(matrix *scores.Matrix) bool {
		return slices.ContainsFunc(matrix.Reductions, func(n *ir.Node) bool { return f.Stage[n] != f.Stage[matrix.Reductions[0]] })
	}
	f.Scores = slices.DeleteFunc(scores.Find(nodes, f.machine), isKept)
	for _, matrix := range f.Scores {
		for _, n := range matrix.Accumulated() {
			f.inBlocks[n] = f.loops[n] == nil
		}
	}
}

// fuseComponent takes one node, or all those of a recurrence.
func (f *fuser) fuseComponent(nodes []*ir.Node) {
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
	if l := f.loops[nodes[0]]; l != nil {
		f.closeLoop(l, first)
	}
}

func (f *fuser) fuseNode(n *ir.Node) {
	switch {
	case n.Op == ir.Place:
		f.assemble(n)
	case n.Op == ir.Append:
		f.await(n, f.writePart(n.Args[0], Part{n, ir.Identity(len(n.Shape))}, nil))
	case f.IsRoot[n] && n.Op != ir.Previous:
		g, reads := f.groupFor(n), f.expressions[n].reads
		if n.Op.IsReduction() {
			g.Reductions = append(g.Reductions, n)
		}
		for _, rd := range reads {
			f.lastReader[reading{rd.Node, len(g.Reductions) > 0}] = g
		}
		f.Producer[n] = g
		f.add(g, Result{Value: n}, reads)
	}
}

// groupFor returns the group that produces one of n's reads, or else one that shares a read with it, or else a new one.
func (f *fuser) groupFor(n *ir.Node) *Group {
	reads := f.expressions[n].reads
	for _, rd := range reads {
		if g := f.Producer[rd.Node]; g != nil && g.Computes(rd.Node) && g.takesEpilogue(n) && f.fits(g, n) {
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
	g.Accumulates, g.Loop = f.accumulates(n), f.loops[n]
	return g
}

func (f *fuser) newGroup(stage int) *Group {
	f.clock++
	g := &Group{Stage: stage, born: f.clock, position: f.clock}
	f.groups = append(f.groups, g)
	return g
}

func (f *fuser) add(g *Group, r Result, reads []Read) {
	g.Results = append(g.Results, r)
	for _, rd := range reads {
		from := f.Producer[rd.Node]
		if from == g || slices.Contains(g.Reads, rd) {
			continue
		}
		g.Reads = append(g.Reads, rd)
		if from != nil {
			f.Shared[rd.Node] = true
			g.need(from)
		}
	}
	if !g.closed {
		f.clock++
		g.position = f.clock
	}
}

// fits reports whether adding n to a group leaves it one kernel, and leaves the groups in a possible order.
func (f *fuser) fits(g *Group, n *ir.Node) bool {
	first, reads := g.Results[0].Value, f.expressions[n].reads
	runsWithIt := g.Stage == f.Stage[n] && g.Loop == f.loops[n]
	if !runsWithIt || !f.hasRoom(g, reads) || plan.IsScalar(n) != plan.IsScalar(first) {
		return false
	}
	if f.ArrangementOf(n).Minor() != f.ArrangementOf(first).Minor() {
		return false
	}
	return !slices.ContainsFunc(reads, func(rd Read) bool {
		from := f.Producer[rd.Node]
		needsOtherPoints := from == g && rd.view != nil
		comesTooLate := from != nil && g.closed && from.position > g.position
		return needsOtherPoints || comesTooLate
	})
}

// areSiblings reports whether two roots have the same loops.
func (f *fuser) areSiblings(a, b *ir.Node) bool {
	both := func(test func(ir.Op) bool) bool { return test(a.Op) && test(b.Op) && a.Shape.Equal(b.Shape) }
	if both(func(op ir.Op) bool { return op == ir.Sum || op == ir.ReduceMax }) {
		return a.Points(0).Equal(b.Points(0)) && a.Maps[0].Equal(b.Maps[0]) && f.accumulates(a) == f.accumulates(b)
	}
	return both(func(op ir.Op) bool { return op.IsElementwise() && !op.OnlyMoves() })
}

func (g *Group) takesEpilogue(n *ir.Node) bool {
	switch {
	case g.Accumulates, g.IsRoutine(), n.Op.IsReduction(), n.Op.IsRoutine():
		return false
	case n.Op == ir.Copy:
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
func (f *fuser) accumulates(n *ir.Node) bool {
	if !n.Op.IsReduction() || n.Op == ir.ReduceMax {
		return false
	}
	domain := n.Points(0)
	if n.Op == ir.Scatter || f.inBlocks[n] || !n.ResultMap().Tiles(domain, n.Shape) {
		return true
	}
	return domain.Len()/n.Shape.Len() > f.longestSum(n)
}

// longestSum returns how many terms a reduction may add up in one go.
func (f *fuser) longestSum(n *ir.Node) int {
	domain := n.Points(0)
	switch {
	case domain.SpansBatch() && !n.Shape.HasBatch():
		return f.machine.MaxBatchDepth()
	case n.Op == ir.Contract && domain.Len() > max(n.Args[0].Shape.Len(), n.Args[1].Shape.Len()):
		return f.machine.MaxDepth() // it reads its operands again and again, so a block of them should stay in the cache
	}
	const streamed = 16 // it reuses nothing, so only the length of a call bounds it
	return streamed * f.machine.MaxDepth()
}
