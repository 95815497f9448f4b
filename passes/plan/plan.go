// Package plan is the contract between the passes and the back ends: a list of loop nests over
// memory whose layout is settled. A plan is the same for every target.
// Addresses and sizes are in bytes; strides, and the offsets of an access, count the elements of their operand.
package plan

import "github.com/netc/netc/ir"

// What the runtime can give one call.
const (
	MaxOperands  = 160
	MaxOuterAxes = 6 // that are cut into blocks by choice
)

// Program is a planned ir.Program.
type Program struct {
	Stages    []Stage
	Sizes     [Regions]int
	Batch     int   // the size of batch that the plan suits best
	Shortest  []int // the least that each run-time length may be
	Variables []Variable
}

// Stage is a list of steps to run in order.
type Stage struct {
	Name  string
	Steps []Step
}

// Step runs a kernel.
type Step struct {
	Label    string
	Kernel   *Kernel
	Operands []Address
	Sweep    *Sweep // if not nil, shared with the neighbouring steps
	Band     *Band  // likewise; it lies wholly inside a sweep or outside all

	// With no kernel, a step lists in Operands[1] which of the first Scan elements of Operands[0]
	// are not zero, and sets ir.NonzeroCount.
	Scan int
}

// Sweep is a run of steps that repeats: for every few examples or, with no Examples, for each step of time.
type Sweep struct {
	Examples int
	Sums     []Sum // what its steps add up over the examples
	Steps    ir.Dim
	Reversed bool
}

// TakesExamples reports whether s, which may be nil, repeats for examples and not for time.
func (s *Sweep) TakesExamples() bool { return s != nil && s.Examples > 0 }

// TakesTime reports whether s, which may be nil, repeats for each step of time.
func (s *Sweep) TakesTime() bool { return s != nil && s.Examples == 0 }

// Band is a run of steps that repeats for each block of some axes. Those are the outermost loops of all its kernels,
// where they may be shorter.
type Band struct {
	Axes []Axis
	Work Cycles // as a Kernel's
}

// Sum is a buffer in the Sums region.
type Sum struct{ Start, Size int }

// Region is a block of memory that the runtime supplies.
type Region uint8

// The regions.
const (
	Weights    Region = iota // parameters, buffers and, in training, gradients and optimiser state
	Prepared                 // what prediction derives from the weights, once
	Tables                   // constants
	Settings                 // the scalars of ir.Setting
	Scratch                  // values that have no batch axis
	PerExample               // values that have; sizes and starts are multiplied by the batch's capacity
	Sums                     // Scratch, as a sweep adds to it
	Banded                   // values that only one band uses, a block at a time
	Regions
)

// EachBytes divides the start of every buffer in the PerExample region.
const EachBytes = 64

// Address is Offset bytes into the buffer at Start in a region.
type Address struct {
	Region        Region
	Start, Offset int
	Size          int // of the buffer
	PerStep       int // is added for each step of time
}

// Variable says where the runtime finds a variable.
type Variable struct {
	*ir.Variable
	Address
	Layout
}

// Element returns where the variable starts, if its region is taken as an array of its type.
func (v Variable) Element() int { return v.Start / v.Type.Size() }

// Layout places element i at Σ Strides[axis]·i[axis]. With a Panel, the index along one axis is cut
// into runs of Panel.Width, which start Panel.Stride apart.
type Layout struct {
	Strides []int
	Panel   Panel
}

// Panel describes the runs of a Layout. The zero value means that there are none.
type Panel struct{ Axis, Width, Stride int }

// Kernel evaluates expressions at each point of a loop nest and stores some of them.
type Kernel struct {
	Axes     []Axis // outermost first
	Outer    []int  // the axes that the runtime loops over, outermost first
	Vector   int    // the axis to lay across lanes, along which stores are contiguous; or -1
	Operands []Operand
	Exprs    []Expr // each after its arguments
	Stores   []Store

	Accumulates bool   // the stores add to what is in memory
	Alternates  bool   // the outermost loop runs backwards on every other step of time
	Training    bool   // the kernel flushes denormals, which decaying state would otherwise fill up with
	OneThread   bool   // threads would gain nothing
	Cost        Cycles // of one point
}

// Axis is one loop.
type Axis struct {
	ir.Dim
	Kind AxisKind

	// Block, if not 0, is how much of the axis one call covers; the runtime loops over the blocks.
	// It gives the kernel the length of every symbolic axis, blocked or not.
	Block int

	InBand int // if not 0, which of its band's axes this is, from 1
}

// AxisKind says how the points along an axis relate to the stores.
type AxisKind uint8

// The kinds of axis.
const (
	Parallel    AxisKind = iota // they store to different elements
	Overlapping                 // they may add to the same element
	Reduced                     // Sum and ReduceMax combine them
)

// Operand is a way to walk memory, or for ir.Index only to count.
type Operand struct {
	Layout   // over the kernel's axes; a panel's width is its axis's block
	Type     ir.Type
	Local    bool // the sweep reuses the same rows of it for each few examples
	Banded   bool // every block of the band reuses the same memory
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
// the operand Via further on.
type Access struct{ Operand, Offset, Via, Scale int }

// Store writes an expression.
type Store struct {
	Access
	Expr int
}
