package ir

// Op is a primitive operation.
type Op uint8

// The primitives. In the comments i is a point of the result, unless it is said to be another's.
const (
	Const Op = iota // Value everywhere
	Read            // Var, as it was when the program began
	Index           // the integer Maps[0][0](i)

	// Elementwise operations take arguments of the result's shape.
	Arrange // the argument, which is to have Axis innermost in memory
	Copy    // the argument, in memory of its own with Axis innermost, in panels if it has a PanelWidth
	Store   // the argument, in the memory of Var
	Cast    // to the node's type; integers wrap, and floats become them as Type.Integer says
	Neg
	Abs
	Sign
	Floor
	Sqrt
	Exp
	Log
	Tanh
	Sigmoid
	Softplus
	Erf
	Sin
	Cos
	Excess // 0, but the argument on a target that takes terms in pairs; see Graph.Paired
	Add    // integers wrap round
	Sub
	Mul
	Div // of integers, drops the fraction and gives 0 for a divisor of 0
	Max // Max and Min give NaN if either argument is NaN
	Min
	Less
	LessEqual
	Equal
	And // of the bits of integers, as Xor is
	Xor
	ShiftRight // logical, by a constant
	Rem        // of floats, exact and with the sign of the dividend: C's fmod
	Pow        // of floats, with the special cases of C's pow
	Quantise   // the float Args[0], rounded to even, plus the whole float Args[1], held to the node's type of 8 or 16 bits; NaN gives the least
	Nibbles    // of the word Args[0], the low half of each byte if the Int Args[1] is 0, and else the high one
	Scale      // the word Args[0], of which a Contract multiplies each dot product by Args[1] and then adds Args[2]; its first operand's comes first
	Where      // Args[1] where Args[0] is true, else Args[2]

	View      // Args[0][Maps[0](i)]: broadcast, transpose, slice, split, window
	Gather    // as View, with the index along Axis taken from Args[1][i]; that axis Needs so many elements
	Sum       // result[Maps[0](i)] += Args[0][i], for i in the argument; the adjoint of View
	Scatter   // as Sum, with the index along Axis taken from Args[1][i]; the adjoint of Gather
	ReduceMax // as Sum, keeping the greatest; Maps[0] only selects axes
	Place     // result[Maps[k](i)] = Args[k][i], Value elsewhere: pad, concat, merge axes; parts never overlap
	Contract  // result[Maps[2](i)] += Args[0][Maps[0](i)] · Args[1][Maps[1](i)], for i in Domain; of words, their dot products
	Pack      // each four neighbours along Axis as one word, the first in its lowest byte

	Previous // Next shifted by one along Axis, backwards if Reversed, with Args[0] in the gap; see Graph.Previous
	Append   // what the cache Var holds, and then Args[0] along Axis; the cache keeps the result for the next call

	Rank     // the positions of the greatest of Args[0] along the last axis, the greatest first; NaN is that, and of equals the earliest; then 0
	Suppress // as Rank, without -Inf, NaN, and those whose box in Args[1] shares over Value of its union with one before; then -1
	Trim     // of an output: each example of Args[0], cut to the sizes that it has in Args[1]

	StopGradient // Args[0], held constant by differentiation
	WithGradient // Args[0], with declared gradients; see Graph.WithGradient
	Placeholder  // the gradient that arrives at a declared one, or a value in the step given to Graph.Recur
)

var opNames = [...]string{
	Const: "const", Read: "read", Index: "index", Arrange: "arrange", Copy: "copy", Store: "store",
	Cast: "cast", Neg: "neg", Abs: "abs", Sign: "sign",
	Floor: "floor", Sqrt: "sqrt", Exp: "exp", Log: "log", Tanh: "tanh", Sigmoid: "sigmoid", Softplus: "softplus",
	Erf: "erf", Sin: "sin", Cos: "cos", Excess: "excess", Add: "add", Sub: "sub", Mul: "mul", Div: "div", Max: "max", Min: "min",
	Less: "less", LessEqual: "less_equal", Equal: "equal", And: "and", Xor: "xor", ShiftRight: "shift_right", Where: "where",
	View: "view", Gather: "gather", Sum: "sum", Scatter: "scatter", ReduceMax: "reduce_max", Place: "place",
	Contract: "contract", StopGradient: "stop_gradient", WithGradient: "with_gradient", Placeholder: "placeholder",
	Rank: "rank", Suppress: "suppress", Trim: "trim",
	Previous: "previous", Append: "append", Rem: "rem", Pow: "pow", Quantise: "quantise", Pack: "pack", Nibbles: "nibbles", Scale: "scale",
}

// String returns the primitive's name.
func (op Op) String() string { return opNames[op] }

// IsElementwise reports whether each element depends only on the same element of the arguments.
func (op Op) IsElementwise() bool { return Arrange <= op && op <= Where }

// OnlyMoves reports whether the result is the argument, and differs at most in its memory.
func (op Op) OnlyMoves() bool { return Arrange <= op && op <= Store }

// IsComparison reports whether the result is a Bool.
func (op Op) IsComparison() bool { return Less <= op && op <= Equal }

// IsReduction reports whether the operation combines many points into each element.
func (op Op) IsReduction() bool {
	return op == Sum || op == Scatter || op == ReduceMax || op == Contract
}

// Arity returns the number of arguments of an elementwise operation.
func (op Op) Arity() int {
	switch {
	case op == Where, op == Scale:
		return 3
	case op >= Add:
		return 2
	}
	return 1
}
