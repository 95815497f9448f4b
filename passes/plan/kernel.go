package plan

import "github.com/netc/netc/ir"

// What the runtime can give one call.
const (
	MaxOperands  = 160
	MaxOuterAxes = 6 // that are cut into blocks by choice
)

// Kernel evaluates expressions at each point of a loop nest and stores some of them.
type Kernel struct {
	Axes     []Axis // outermost first
	Outer    []int  // the axes that the runtime loops over, outermost first
	Vector   int    // the axis to lay across lanes, along which stores are contiguous; or -1
	Operands []Operand
	Exprs    []Expr // each after its arguments
	Stores   []Store

	Choices ir.Dim // of a scatter: the axis of the result that its indices choose along

	Sparsity Sparsity // of a product

	Accumulates bool   // the stores add to what is in memory
	Alternates  bool   // the outermost loop runs backwards on every other step of time
	IsPaired    bool   // a target may take the terms of its sum in pairs; see ir.Graph.Paired
	Training    bool   // the kernel flushes denormals, which decaying state would otherwise fill up with
	ByRows      bool   // threads share out the inner loops before the outermost, which is over panels
	OneThread   bool   // threads would gain nothing
	Cost        Cycles // of one point
	Exchange    Cycles // more, for one thread that takes over points whose values other cores hold
}

// Axis is one dimension of a kernel or a Loop.
type Axis struct {
	ir.Dim
	Kind AxisKind

	// Block, if not 0, is how much of the axis one call covers; the runtime loops over the blocks.
	// It gives the kernel the length of every symbolic axis, blocked or not.
	Block int

	// Within, if not 0, says that the axis covers only the present block of an enclosing loop's axis.
	// Those are numbered from 1, outermost first. The axis may end before that one does.
	Within int

	Cut Cut // of a kernel's axis, if a Team parts it

	// Window is set on a GPU. The Overlapping axes that move along one axis of the result have its number, from 1.
	Window int
}

// AxisKind says how the points along an axis relate to the stores.
type AxisKind uint8

// The kinds of axis.
const (
	Parallel    AxisKind = iota // they store to different elements
	Overlapping                 // they may add to the same element
	Sequential                  // each needs the one before
	Reduced                     // Sum and ReduceMax combine them
)

// Operand is a way to walk memory, or for ir.Index only to count.
type Operand struct {
	Layout   // over the kernel's axes; a panel's width is its axis's block
	Type     ir.Type
	InCache  bool // it is private to a loop that was cut for the cache
	Prefetch Prefetch
}

// Prefetch makes an operand, if Extent is not 0, one that no expression reads. Each call starts Lead beyond
// where the strides put it, and fetches onwards at a pace that covers Extent in the whole kernel.
type Prefetch struct{ Lead, Extent int }

// Expr is a scalar operation: an elementwise one, Sum or ReduceMax along the reduced axes, Const,
// Read of an operand, or Index, which is Value plus an operand's offset.
type Expr struct {
	Op    ir.Op
	Type  ir.Type
	Args  []int
	Value float64
	Access
}

// Access is the element that lies Offset beyond an operand's. If Scale is not 0, it lies Scale times the integer in
// the operand Via further on. Choices, if it is not 0, is the length of a short table that the integer is an index into.
type Access struct{ Operand, Offset, Via, Scale, Choices int }

// ShortTable is how many vectors a table may fill, for a look-up in registers to beat one in memory.
const ShortTable = 4

// Store writes an expression.
type Store struct {
	Access
	Expr int
}
