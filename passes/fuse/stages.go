package fuse

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
)

// PrepareStage is the stage that runs when the weights change, ahead of the program's own.
const PrepareStage = 0

// assignStages hoists what depends only on the weights into PrepareStage, unless the weights are in training.
func assignStages(p ir.Program, components [][]*ir.Node, training bool) map[*ir.Node]int {
	stages, fixed := map[*ir.Node]int{}, ir.Fixed{}
	for i, stage := range p {
		for _, assign := range stage.Assigns {
			stages[assign.Value] = PrepareStage + 1 + i
		}
	}
	earliest := func(n *ir.Node, stage int) int { return min(cmp.Or(stages[n], stage), stage) }
	for _, nodes := range slices.Backward(components) {
		stage := len(p)
		for _, n := range nodes {
			stage = earliest(n, stage)
		}
		for _, n := range nodes {
			stages[n] = stage
			for _, source := range n.Sources() {
				stages[source] = earliest(source, stage)
			}
		}
	}
	for _, nodes := range components {
		if n := nodes[0]; !training && fixed.Has(n) && !n.IsAssignment() {
			stages[n] = PrepareStage
		}
	}
	return stages
}

// hoistSettings moves the scalars that depend only on settings, such as Adam's corrections, to the first stage.
// A GPU computes them there beside other work, and later nothing waits for their launch.
func (f *fuser) hoistSettings(nodes []*ir.Node) {
	isEarly := map[*ir.Node]bool{}
	for _, n := range nodes {
		switch {
		case n.Op == ir.Read:
			isEarly[n] = n.Var.Role == ir.Setting
		case len(n.Shape) == 0 && (n.Op == ir.Const || n.Op.IsElementwise() && !n.IsAssignment()):
			isEarly[n] = !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !isEarly[arg] })
		}
		if isEarly[n] {
			f.Stage[n] = min(f.Stage[n], PrepareStage+1)
		}
	}
}
