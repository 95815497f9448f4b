package fuse

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
)

// history is the memory behind a Previous: one step longer than the sequence, so that it holds
// the initial value and every next one, and the Previous is only a view of it.
func (f *fuser) history(previous *ir.Node) (all *ir.Node, next ir.Map) {
	if home, known := f.Home[previous]; known {
		all = home.Of
	} else {
		all = &ir.Node{Op: ir.Place, Type: previous.Type, Shape: slices.Clone(previous.Shape), Origin: previous.Origin}
		all.Shape[previous.Axis] = all.Shape[previous.Axis].Plus(1)
		f.ArrangeLike(all, previous)
		f.Stage[all] = f.Stage[previous]
		if l := f.loops[previous]; l != nil {
			l.Time[all] = previous.Axis
		}
	}
	earlier, later := ir.Identity(len(all.Shape)), ir.Identity(len(all.Shape))
	later[previous.Axis].Offset = 1
	if previous.Reversed {
		earlier, later = later, earlier
	}
	f.Home[previous] = Part{all, earlier}
	return all, later
}

// beginCarry adds the group that writes the initial value of a Previous.
func (f *fuser) beginCarry(previous *ir.Node) {
	all, _ := f.history(previous)
	initial, rank := previous.Args[0], len(all.Shape)
	at := ir.Embed(rank, ir.AxesExcept(rank, previous.Axis))
	if steps := previous.Shape[previous.Axis]; previous.Reversed && steps.Varies() {
		// Where the end is depends on the length, so every step gets the initial value first.
		spread := ir.Dropping(rank, previous.Axis)
		initial = &ir.Node{Op: ir.View, Type: initial.Type, Shape: all.Shape, Args: previous.Args, Maps: []ir.Map{spread}}
		at = ir.Identity(rank)
		f.expressions[initial] = f.summarise(initial)
	} else if previous.Reversed {
		at[previous.Axis].Offset = steps.Size
	}
	f.Producer[previous] = f.writePart(initial, Part{all, at}, nil)
}

// endCarry makes sure that the next values of a Previous reach its history.
func (f *fuser) endCarry(previous *ir.Node) {
	if all, at := f.history(previous); f.Home[previous.Next].Of != all {
		g := f.writePart(previous.Next, Part{all, at}, f.loops[previous])
		g.need(f.Producer[previous])
		if g.Loop == nil {
			f.Producer[previous] = g
		}
	}
}

// closeLoop gathers the groups of a loop, which are those from first on, into a group that is scheduled as a whole.
func (f *fuser) closeLoop(l *ir.Loop, first int) {
	body := slices.Clone(f.groups[first:])
	slices.SortFunc(body, func(a, b *Group) int { return cmp.Compare(a.position, b.position) })
	f.groups = f.groups[:first]
	whole := f.newGroup(f.Stage[l.Nodes[0]])
	whole.Body = body
	for _, g := range body {
		whole.Reads = append(whole.Reads, g.Reads...)
		whole.needs = append(whole.needs, slices.DeleteFunc(g.needs, func(other *Group) bool { return other.Loop == l })...)
	}
	for _, n := range l.Nodes {
		if n.Op == ir.Previous {
			whole.need(f.Producer[n])
		}
		f.Producer[n] = whole
	}
}

// TimeAxis returns the axis of a group's domain that its loop runs along, or -1.
func (g *Group) TimeAxis() int {
	switch first := g.Results[0]; {
	case g.Loop == nil:
		return -1
	case len(g.Reductions) > 0:
		return g.Loop.PointTime(g.Reductions[0])
	case first.Of != nil:
		return first.At[g.Loop.Time[first.Of]].Axes()[0]
	default:
		return g.Loop.Time[first.Value]
	}
}
