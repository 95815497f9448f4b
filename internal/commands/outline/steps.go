package outline

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// Step is layers that the prediction of one example computes together, in one kernel or in several that share the work.
type Step struct {
	Layers  []int `json:"layers"` // by their positions in the list, from 0
	Kernels int   `json:"kernels"`
}

// Memory is what prediction needs beside the weights, in bytes.
type Memory struct {
	Packed    int `json:"packed"`    // the weights as the kernels read them
	Workspace int `json:"workspace"` // for each call on one example
}

// Steps compiles the net, and returns what has become of its layers.
func (net *Net) Steps(layers []Layer) ([]Step, Memory) {
	kernels, program := passes.Kernels(net.compiled)
	byOrigin := map[ir.Origin][]int{}
	for i, l := range layers {
		if !isInput(l.result) {
			origin := l.result.Origin.Outer()
			byOrigin[origin] = append(byOrigin[origin], i)
		}
	}
	steps := make([]Step, len(layers)) // each at the position of its last layer
	copies := 0
	last := &Step{}
	for _, k := range kernels {
		computed := layersOf(k, layers, byOrigin)
		copies++ // a kernel that only copies counts with the next
		if computed != nil {
			last = &steps[computed[len(computed)-1]]
			last.Layers = distinct(append(last.Layers, computed...))
			last.Kernels += copies
			copies = 0
		}
	}
	last.Kernels += copies
	return gather(steps), Memory{program.Sizes[plan.Prepared], program.Workspace(1)}
}

// layersOf returns the layers that some nodes of the compiled net have come from.
func layersOf(nodes []*ir.Node, layers []Layer, byOrigin map[ir.Origin][]int) (found []int) {
	for _, n := range nodes {
		candidates := byOrigin[n.Origin.Outer()] // several, if calls interrupt the arithmetic of a statement
		if candidates == nil || n.Op == ir.Const || n.Op.OnlyMoves() || n.Op == ir.Read && !isWeight(n) {
			continue
		}
		alike := slices.IndexFunc(candidates, func(i int) bool {
			return slices.ContainsFunc(layers[i].nodes, func(written *ir.Node) bool { return written.Op == n.Op })
		})
		found = append(found, candidates[max(alike, 0)])
	}
	return distinct(found)
}

// gather joins each step to a later one that computes all of its layers too, and drops the empty ones.
func gather(steps []Step) []Step {
	for i := range steps {
		later := &steps[i]
		for _, l := range later.Layers {
			if s := &steps[l]; l != i && !slices.ContainsFunc(s.Layers, func(l int) bool { return !slices.Contains(later.Layers, l) }) {
				later.Kernels += s.Kernels
				*s = Step{}
			}
		}
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return s.Kernels == 0 })
}

// distinct sorts a list in place, and drops what it repeats.
func distinct(list []int) []int {
	slices.Sort(list)
	return slices.Compact(list)
}

// titles returns those of a step's layers.
func (s Step) titles(layers []Layer) (titles []string) {
	for _, l := range s.Layers {
		titles = append(titles, layers[l].title())
	}
	return titles
}
