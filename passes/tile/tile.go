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

// Block is as much of a tensor as one turn of a loop needs.
type Block struct {
	Loop  *Loop
	Shape ir.Shape
}

// run is some groups from the start of a list, sorted into a loop and those that run once, around it.
type run struct {
	before, inside, after []*fuse.Group
	loop                  *Loop // nil if they gain nothing from one
}

// strategy finds the first run of some groups.
type strategy func(groups []*fuse.Group) run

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
	var strategies []strategy
	switch {
	case m.IsGPU: // its kernels take whole tensors
	case training:
		strategies = []strategy{t.overBatch, t.overRows}
	default:
		strategies = []strategy{t.overRows}
	}
	nest := &Nest{Fusion: f}
	for _, stage := range f.Stages {
		body, _ := withClears(t.aroundScores(stage.Groups, strategies), nil)
		nest.Bodies = append(nest.Bodies, body)
	}
	nest.Private = t.findPrivate(nest.Bodies)
	return nest
}

// nested returns some groups in the loops that each strategy finds, the first one's outermost.
func nested(groups []*fuse.Group, in *Loop, strategies []strategy) (body []Node) {
	if len(strategies) == 0 {
		return leaves(groups)
	}
	var between []*fuse.Group
	for len(groups) > 0 {
		r := strategies[0](groups)
		groups = groups[len(r.before)+len(r.inside)+len(r.after):]
		between = append(between, r.before...)
		if r.loop != nil {
			r.loop.In = in
			r.loop.Body = nested(r.inside, r.loop, strategies[1:])
			body = append(body, nested(between, in, strategies[1:])...)
			body = append(body, Node{Loop: r.loop})
			between = r.after
		}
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
	time := plan.Axis{Dim: steps[0].Loop.Steps, Kind: plan.Sequential, Block: 1}
	l := &Loop{Axes: []plan.Axis{time}, Reversed: steps[0].Loop.Reversed, Along: map[*fuse.Group][]int{}, Body: leaves(steps)}
	for _, node := range l.Body {
		l.Along[node.Group] = []int{node.Group.TimeAxis()}
	}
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
