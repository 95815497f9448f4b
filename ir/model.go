package ir

import "slices"

// Role says where a variable's value comes from and how long it lives.
type Role uint8

// The roles.
const (
	Input     Role = iota // given with each example
	Target                // given with each training example
	Output                // returned to the caller
	Parameter             // in the weights file; learned unless frozen
	Buffer                // in the weights file; assigned by training, such as a running mean
	Table                 // a constant that the source spells out
	Gradient              // of the loss, with respect to the parameter Like
	State                 // the optimiser's; starts at zero
	Setting               // a scalar that the runtime supplies
	Prepared              // computed from the weights whenever they change
)

// Variable is a named tensor that lives outside a graph.
type Variable struct {
	Name    string
	Doc     string // the source's comment, without slashes
	Role    Role
	Type    Type
	Shape   Shape     // inputs, targets and outputs lead with Batch
	Classes int       // when positive, the values are integers from 0 to Classes-1
	IsByte  bool      // an input, target or output with at most 256 classes that Go holds as bytes
	Sparse  bool      // a table of embeddings, of which a step updates only the rows that it used
	Frozen  bool      // a parameter that training leaves alone
	Init    Init      // how a parameter or buffer starts
	Values  []float64 // a table's contents, in row-major order
	Like    *Variable // the parameter that a gradient or a state has the shape of
	Of      *Variable // the objective that a gradient is of; nil for the whole loss

	// How data files and Go programs supply an input or a target.
	Names        []string // of its classes, or those of an output; nil if they have only numbers
	Column       string   // the exact name of its column, if the source gives one
	Image        *Image
	MayBeMissing bool // the net replaces NaN before any other use
}

// Init draws starting weights as Mean + Uniform·U[-1, 1] + Normal·N(0, 1).
type Init struct {
	Mean, Uniform, Normal float64
	Values                []float64 // if given, each that is not NaN replaces the draw
}

// The settings.
var (
	Examples = &Variable{Name: "examples", Role: Setting}        // the size of the batch
	Rate     = &Variable{Name: "rate", Role: Setting}            // the learning rate
	Step     = &Variable{Name: "step", Role: Setting, Type: Int} // counts updates, from 1
	Seed     = &Variable{Name: "seed", Role: Setting, Type: Int} // differs for each forward pass in training
	Epoch    = &Variable{Name: "epoch", Role: Setting}           // how many epochs have passed, with the fraction of this one
	Epochs   = &Variable{Name: "epochs", Role: Setting}          // how many are planned
)

// Assign gives a variable a new value. No Read in the same program sees it.
type Assign struct {
	To    *Variable
	Value *Node
}

// Model is a checked net: what the front end hands to the rest of the compiler.
type Model struct {
	Name, Doc string
	Lengths   []Length // each is the whole length of some axis of an input
	Inputs    []*Variable
	Targets   []*Variable
	Weights   []*Variable // parameters and buffers, in order of declaration
	Outputs   []Assign    // in prediction mode
	Loss      *Node       // a scalar in prediction mode, averaged over the batch; nil if the net has none
	Training  *Training   // nil if the net cannot be trained
	Stream    *Stream     // nil if the net carries no state

	Statistics []Statistic
	Entries    []*Entry
	Neurons    []Neuron
}

// Stream is prediction that goes on from where the last call stopped. The state starts as zeros.
type Stream struct {
	State   []*Variable // what the last call left: inputs with a batch axis and no other that varies
	Next    []Assign    // outputs, one for each of State
	Outputs []Assign    // to the variables of Model.Outputs
}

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

	Source string // identifies the user's source files, apart from their comments and spacing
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
