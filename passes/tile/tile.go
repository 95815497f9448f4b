// Package tile puts loops around runs of groups, so that what one writes is still in the cache when the next reads it.
// Each turn of a loop takes one block of some axes through its whole body, and a tensor that only the body uses
// needs memory for just that block. A recurrence is such a loop too, with no choice about its block.
package tile

import (
	"fmt"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
	"github.com/netc/netc/passes/plan"
)

// Nest is a program as a tree of loops.
type Nest struct {
	*fuse.Fusion
	Bodies  [][]Node // of each stage
	Private map[*ir.Node]Block
}

// Node is a group or a loop.
type Node struct {
	Group *fuse.Group
	Loop  *Loop
}

// Loop is a [plan.Loop] of groups.
type Loop struct {
	In       *Loop
	Axes     []plan.Axis
	Reversed bool
	Band     *plan.Band
	Along    map[*fuse.Group][]int // for each group inside it, the axis of its domain that each of Axes is, or -1
	Body     []Node
}

// cutAxis is an axis of a loop, and the axis of each group's domain that it is.
type cutAxis struct {
	plan.Axis
	along map[*fuse.Group]int
}

// cut gives a loop its axes, the outermost first.
func (l *Loop) cut(axes ...cutAxis) {
	l.Along = map[*fuse.Group][]int{}
	for _, axis := range axes {
		l.Axes = append(l.Axes, axis.Axis)
		for g, along := range axis.along {
			l.Along[g] = append(l.Along[g], along)
		}
	}
}

// Block is as much of a tensor as one turn of a loop needs.
type Block struct {
	Loop  *Loop
	Shape ir.Shape
}

// run is some groups, sorted into a loop and those that run once, around it.
type run struct {
	before, inside, after []*fuse.Group
	loop                  *Loop // nil if they gain nothing from one
	isInnermost           bool  // no other strategy may put a loop inside it
}

// strategy finds the first run of some groups, and returns those that it has still to look at.
// Strategies differ only in which groups share a loop, and in its axes and blocks.
type strategy func(groups []*fuse.Group) (first run, rest []*fuse.Group)

// tiler holds what the strategies share.
type tiler struct {
	*fuse.Fusion
	machine *plan.Machine
	batch   int
	users   map[*ir.Node][]*fuse.Group // of each tensor
}

// Program tiles a program for batches of a size. Prediction takes a batch a chunk at a time, so only training tiles that.
func Program(f *fuse.Fusion, m *plan.Machine, batch int, training bool) *Nest {
	t := &tiler{Fusion: f, machine: m, batch: batch, users: map[*ir.Node][]*fuse.Group{}}
	for _, g := range f.Groups() {
		for _, n := range t.touched(g) {
			t.users[n] = append(t.users[n], g)
		}
	}
	nest := &Nest{Fusion: f}
	for _, stage := range f.Stages {
		body, _ := withClears(nested(stage.Groups, nil, t.strategies(stage.Groups, training)), nil)
		nest.Bodies = append(nest.Bodies, body)
	}
	nest.Private = t.findPrivate(nest.Bodies)
	return nest
}

// strategies returns those for the groups of a stage, in the order in which they choose.
func (t *tiler) strategies(stage []*fuse.Group, training bool) []strategy {
	switch {
	case t.machine.IsGPU: // its other kernels take whole tensors
		return []strategy{t.overQueries(stage)}
	case training:
		return []strategy{t.overQueries(stage), t.overBatch, t.overRows}
	}
	return []strategy{t.overQueries(stage), t.overRows}
}

// nested returns some groups in the loops that each strategy finds, the first one's outermost.
func nested(groups []*fuse.Group, in *Loop, strategies []strategy) (body []Node) {
	if len(strategies) == 0 {
		return leaves(groups)
	}
	var between []*fuse.Group
	for len(groups) > 0 {
		r, rest := strategies[0](groups)
		groups = rest
		between = append(between, r.before...)
		if r.loop == nil {
			continue
		}
		inner := strategies[1:]
		if r.isInnermost {
			inner = nil
		}
		r.loop.In = in
		r.loop.Body = nested(r.inside, r.loop, inner)
		body = append(body, nested(between, in, strategies[1:])...)
		body = append(body, Node{Loop: r.loop})
		between = r.after
	}
	return append(body, nested(between, in, strategies[1:])...)
}

// leaves drops the groups that only wait for others.
func leaves(groups []*fuse.Group) (body []Node) {
	for _, g := range groups {
		switch {
		case len(g.Body) > 0:
			body = append(body, Node{Loop: recurrence(g.Body)})
		case len(g.Results) > 0:
			body = append(body, Node{Group: g})
		}
	}
	return body
}

func recurrence(steps []*fuse.Group) *Loop {
	l := &Loop{Reversed: steps[0].Loop.Reversed, Body: leaves(steps)}
	along := map[*fuse.Group]int{}
	for _, node := range l.Body {
		along[node.Group] = node.Group.TimeAxis()
	}
	l.cut(cutAxis{plan.Axis{Dim: steps[0].Loop.Steps, Kind: plan.Sequential, Block: 1}, along})
	return l
}

// String prints the tree of each stage.
func (n *Nest) String() string {
	var b strings.Builder
	var write func(body []Node, indent string)
	write = func(body []Node, indent string) {
		for _, node := range body {
			if node.Loop == nil {
				fmt.Fprintf(&b, "%s%s over %s\n", indent, node.Group.Label(), node.Group.Domain())
				continue
			}
			fmt.Fprintf(&b, "%sloop %v\n", indent, node.Loop.Axes)
			write(node.Loop.Body, indent+"\t")
		}
	}
	for i, body := range n.Bodies {
		fmt.Fprintf(&b, "%s:\n", n.Stages[i].Name)
		write(body, "\t")
	}
	return b.String()
}
