package ir

import "slices"

// Training describes one step of descent.
type Training struct {
	Loss *Node // a scalar in training mode, averaged over the batch

	// Updates assigns parameters, buffers and the optimiser's state.
	// They read each gradient as a variable, which differentiation replaces.
	Updates []Assign

	// Objectives assigns the parts of Loss that some gradients are Of.
	Objectives []Assign

	Rate       float64 // the default of the Rate setting
	Batch      int     // 0 for all examples at once
	Epochs     int
	Validation float64 // the fraction of the examples that is kept out, to choose the best epoch by
	Patience   int     // how many epochs without a better one end training; 0 for no limit
	Solver     string  // "", or LBFGS, for which Updates only say what is learned

	// Margin is by how much an epoch must lower the sum of the validation examples' losses, to replace the starting weights.
	Margin float64
	// Refits is whether training goes on from the best epoch with the validation examples too.
	Refits bool

	// The columns of the data, if any, that decide which rows are held out and which validate.
	Time  []string // from the largest unit to the smallest
	Group string
	Every Interval // of a series

	Source string // identifies the user's source files, apart from their comments and spacing
	Text   string // those files, in the form that elaborate.Recorded takes
}

// LBFGS is the solver that takes the place of an optimiser.
const LBFGS = "lbfgs"

// FollowsEpochs reports whether a step must know how far training has come.
func (t *Training) FollowsEpochs() bool {
	nodes := Reachable(append(Program{{Assigns: t.Updates}}.Roots(), t.Loss)...)
	return slices.ContainsFunc(nodes, func(n *Node) bool { return n.Var == Epoch })
}

// MixesExamples reports whether a step does more with a batch than average its examples' losses, as batch norm does.
func (t *Training) MixesExamples() bool {
	pooled := map[*Node]bool{} // the values that hold something of every example
	for _, n := range Reachable(t.Loss) {
		args := n.Args
		if n.Op == WithGradient {
			args = args[:1]
		}
		for _, arg := range args {
			if pooled[arg] && n.Shape.HasBatch() {
				return true
			}
			pooled[n] = pooled[n] || pooled[arg] || arg.Shape.HasBatch() && !n.Shape.HasBatch()
		}
	}
	return slices.ContainsFunc(t.Updates, func(a Assign) bool { return a.To.Role == Buffer })
}
