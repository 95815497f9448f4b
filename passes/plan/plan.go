// Package plan is the contract between the passes and the back ends: a tree of loops whose leaves are kernels,
// over memory whose layout is settled. A plan is the same for every target.
package plan

import (
	"slices"

	"github.com/netc/netc/ir"
)

// Program is a planned ir.Program.
type Program struct {
	Stages    []Stage
	Sizes     [Regions]int // in bytes
	Variables []Variable
	Batch     int // the size of batch that the plan suits best

	Shortest, Longest []int    // of each run-time length
	Shorter           *Program // for shorter lengths, in less memory but with the same Prepared region; may be nil
}

// Limit gives the axes with run-time lengths the sizes that they have at some values of those.
func Limit(shape ir.Shape, lengths []int) ir.Shape {
	if !shape.Varies() {
		return shape
	}
	shape = slices.Clone(shape)
	for axis, dim := range shape {
		if i := int(dim.Symbol.Base) - int(ir.FirstLength); 0 <= i && i < len(lengths) {
			shape[axis].Size = dim.Symbol.At(lengths[i])
		}
	}
	return shape
}

// Stage is what the runtime starts with one call.
type Stage struct {
	Name string
	Body []Node
	Team *Team // may be nil
}

// Node is a *Step or a *Loop.
type Node interface{ appendSteps(to []*Step) []*Step }

// Step runs a kernel.
type Step struct {
	Label    string
	In       *Loop // the innermost around it, or nil
	Kernel   *Kernel
	Operands []Address
	IsTile   bool // the kernel gets no code: one of the runtime's tiles does the same
	IsShared bool // examples of all lengths take it together; the kernel's outermost axis is its weights' panels

	Routine *Routine // in place of a kernel

	// With neither, a step lists in Operands[1] which of the first Scan elements of Operands[0]
	// are not zero, and sets ir.NonzeroCount.
	Scan int
}

// Loop runs its body for each block of some axes. Threads share the blocks, but for those along the last
// axes if these are not Parallel.
type Loop struct {
	In         *Loop
	Axes       []Axis
	Reversed   bool
	ByExamples bool      // threads may each take some examples through all the turns of this recurrence
	Band       *Band     // if not nil, the last axis is keys, of which a turn takes those that its block of the one before needs
	Private    []*Buffer // what each turn writes anew, and so holds only a block
	Sums       []*Buffer // what every turn adds to
	Work       Cycles    // of all turns, to be multiplied by the length of each symbolic axis
	Body       []Node
}

// MaxLoopAxes bounds the axes of the loops around a step.
const MaxLoopAxes = 5

// Steps returns the leaves of some nodes, in order.
func Steps(nodes []Node) []*Step { return (&Loop{Body: nodes}).appendSteps(nil) }

func (s *Step) appendSteps(to []*Step) []*Step { return append(to, s) }

func (l *Loop) appendSteps(to []*Step) []*Step {
	for _, node := range l.Body {
		to = node.appendSteps(to)
	}
	return to
}

// AllAxes returns the axes of a loop, which may be nil, after those of the loops around it.
func (l *Loop) AllAxes() []Axis {
	if l == nil {
		return nil
	}
	return append(l.In.AllAxes(), l.Axes...)
}

// IsRecurrence reports whether a loop, which may be nil, runs through time.
func (l *Loop) IsRecurrence() bool { return l != nil && l.Axes[0].Kind == Sequential }

// IsOverBatch reports whether a loop, which may be nil, takes whole examples.
func (l *Loop) IsOverBatch() bool {
	return l != nil && len(l.Axes) == 1 && l.Axes[0].Symbol == ir.BatchSize
}
