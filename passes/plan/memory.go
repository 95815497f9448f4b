package plan

import "github.com/netc/netc/ir"

// Region is a block of memory that the runtime supplies.
type Region uint8

// The regions. From Scratch on, buffers whose lifetimes are apart share memory.
const (
	Weights      Region = iota // parameters, buffers and, in training, gradients and optimiser state
	Prepared                   // what prediction derives from the weights, once
	Tables                     // constants
	Settings                   // the scalars of ir.Setting
	Caches                     // what a stream has appended, which each stream has its own of
	Scratch                    // values that have no batch axis
	PerExample                 // values that have; sizes and starts are multiplied by the batch's capacity
	Temporary                  // what is needed only to fill Prepared
	Private                    // the private buffers of a loop, of which each thread has its own
	InnerPrivate               // likewise for a loop within a loop
	Regions
)

// EachBytes divides the start of every buffer in the PerExample region.
const EachBytes = 64

// Buffer is Size bytes from Start in a region.
type Buffer struct {
	Region      Region
	Start, Size int
}

// Address is Offset bytes into a buffer.
type Address struct {
	*Buffer
	Offset int

	// Steps holds the bytes to add for each element by which an axis of the enclosing loops has moved on.
	Steps [MaxLoopAxes]int

	PerPast int // the bytes to add for each step that a stream has had before the call

	Length     ir.Dim // a run-time length, unless PerElement is 0
	PerElement int    // the bytes to add for each element of that

	IsPartial bool // it is one of a loop's Sums, of which each thread adds up a copy
}

// Variable says where the runtime finds a variable.
type Variable struct {
	*ir.Variable
	Address
	Layout
}

// Element returns where the variable starts, if its region is taken as an array of its type.
func (v Variable) Element() int { return v.Start / v.Type.Size() }

// Layout places the element i at Σ Strides[axis]·i[axis] elements. With a Panel, the index along one axis is cut
// into runs of Panel.Width, which start Panel.Stride apart.
type Layout struct {
	Strides []int
	Panel   Panel
}

// Panel describes the runs of a Layout. The zero value means that there are none.
type Panel struct{ Axis, Width, Stride int }

// Step returns the elements between neighbours along an axis or, along panels, between their starts divided by their width.
func (l Layout) Step(axis int) int {
	if l.Panel.Width > 0 && l.Panel.Axis == axis {
		return l.Panel.Stride / l.Panel.Width
	}
	return l.Strides[axis]
}

// Workspace returns the bytes that a call on some examples takes on one thread.
func (p *Program) Workspace(examples int) int {
	return p.Sizes[Scratch] + examples*p.Sizes[PerExample] + p.Sizes[Private] + p.Sizes[InnerPrivate]
}
