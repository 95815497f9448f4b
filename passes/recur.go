package passes

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// loop is a cycle of the graph, which must be computed one step of time after another.
type loop struct {
	plan.Sweep
	nodes []*ir.Node
	time  map[*ir.Node]int // the axis of each node that time runs along
}

// loops holds the loop of each node that is in one.
type loops map[*ir.Node]*loop

// findLoops also returns the program's components: its loops and its other nodes, each after what it depends on.
func findLoops(p ir.Program) (loops, [][]*ir.Node) {
	found, components := loops{}, ir.Components(p.Nodes())
	for _, nodes := range components {
		if len(nodes) == 1 && nodes[0].Next != nodes[0] {
			continue
		}
		l := &loop{nodes: nodes, time: map[*ir.Node]int{}}
		for _, n := range nodes {
			switch found[n] = l; {
			case n.Op == ir.Previous:
				l.time[n], l.Sweep = n.Axis, plan.Sweep{Steps: n.Shape[n.Axis], Reversed: n.IsReversed()}
			case n.Op == ir.Place:
				k := l.member(n.Args)
				l.time[n] = indexedBy(n.Maps[k], l.time[n.Args[k]])
			case n.Op.IsReduction():
				l.time[n] = indexedBy(n.ResultMap(), l.pointTime(n))
			default:
				l.time[n] = l.pointTime(n)
			}
		}
	}
	return found, components
}

// member returns the position of the first of the nodes that is in the loop.
func (l *loop) member(nodes []*ir.Node) int {
	return slices.IndexFunc(nodes, func(n *ir.Node) bool {
		_, inside := l.time[n]
		return inside
	})
}

// pointTime returns the axis of n's points that time runs along, or -1 outside a loop.
func (l *loop) pointTime(n *ir.Node) int {
	if l == nil {
		return -1
	}
	k := l.member(n.Args)
	if n.Op == ir.Contract || k == 0 && (n.Op == ir.View || n.Op == ir.Gather) {
		return n.Maps[k][l.time[n.Args[k]]].Axes()[0]
	}
	return l.time[n.Args[k]]
}

// history is the memory behind a Previous: one step longer than the sequence, so that it holds
// the initial value and every next one, and the Previous is only a view of it.
func (u *unit) history(previous *ir.Node) (all *ir.Node, next ir.Map) {
	if home, known := u.home[previous]; known {
		all = home.of
	} else {
		all = &ir.Node{Op: ir.Place, Type: previous.Type, Shape: slices.Clone(previous.Shape), Origin: previous.Origin}
		all.Shape[previous.Axis] = all.Shape[previous.Axis].Plus(1)
		u.arrangements[all], u.stage[all] = u.arrangementOf(previous), u.stage[previous]
		if l := u.loops[previous]; l != nil {
			l.time[all] = previous.Axis
		}
	}
	earlier, later := ir.Identity(len(all.Shape)), ir.Identity(len(all.Shape))
	if later[previous.Axis].Offset = 1; previous.IsReversed() {
		earlier, later = later, earlier
	}
	u.home[previous] = part{all, earlier}
	return all, later
}

// beginCarry adds the group that writes the initial value of a Previous.
func (u *unit) beginCarry(previous *ir.Node) {
	all, _ := u.history(previous)
	initial, rank := previous.Args[0], len(all.Shape)
	at := embedding(rank, ir.AxesExcept(rank, previous.Axis))
	if steps := previous.Shape[previous.Axis]; previous.IsReversed() && steps.Varies() {
		// Where the end is depends on the length, so every step gets the initial value first.
		spread := ir.Select(rank, ir.AxesExcept(rank, previous.Axis)...)
		initial, at = &ir.Node{Op: ir.View, Type: initial.Type, Shape: all.Shape, Args: previous.Args, Maps: []ir.Map{spread}}, ir.Identity(rank)
		u.expressions[initial] = u.summarise(initial)
	} else if previous.IsReversed() {
		at[previous.Axis].Offset = steps.Size
	}
	u.producer[previous] = u.writePart(initial, part{all, at}, nil)
}

// endCarry makes sure that the next values of a Previous reach its history.
func (u *unit) endCarry(previous *ir.Node) {
	if all, at := u.history(previous); u.home[previous.Next].of != all {
		g := u.writePart(previous.Next, part{all, at}, u.loops[previous])
		g.need(u.producer[previous])
		if g.loop == nil {
			u.producer[previous] = g
		}
	}
}

// closeLoop gathers the groups of a loop, which are those from first on, into a group that is scheduled as a whole.
func (u *unit) closeLoop(l *loop, first int) {
	body := slices.Clone(u.groups[first:])
	slices.SortFunc(body, func(a, b *group) int { return cmp.Compare(a.position, b.position) })
	u.groups = u.groups[:first]
	whole := u.newGroup(u.stage[l.nodes[0]])
	whole.body = body
	for _, g := range body {
		g.sweep, whole.reads = &l.Sweep, append(whole.reads, g.reads...)
		whole.needs = append(whole.needs, slices.DeleteFunc(g.needs, func(other *group) bool { return other.loop == l })...)
	}
	for _, n := range l.nodes {
		if n.Op == ir.Previous {
			whole.need(u.producer[n])
		}
		u.producer[n] = whole
	}
}

// timeAxis returns the axis of a group's domain that its loop runs along, or -1.
func (g *group) timeAxis() int {
	switch first := g.results[0]; {
	case g.loop == nil:
		return -1
	case len(g.reductions) > 0:
		return g.loop.pointTime(g.reductions[0])
	case first.of != nil:
		return first.at[g.loop.time[first.of]].Axes()[0]
	default:
		return g.loop.time[first.value]
	}
}

// isFleeting reports whether a value is needed only within one step of its loop.
func (u *unit) isFleeting(n *ir.Node) bool {
	return u.loops[n] != nil && !u.escapes[n] && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool {
		return u.home[arg].of == n && (u.loops[arg] != u.loops[n] || !u.isFleeting(arg))
	})
}
