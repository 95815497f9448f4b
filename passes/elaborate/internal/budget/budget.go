// Package budget bounds the time, memory and stack that a source may ask for.
package budget

import (
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// The limits.
const (
	MaxSteps = 20_000_000 // of prediction, and again of what training adds
	MaxDepth = 10_000     // calls, blocks, operations and lists within one another
	MaxNodes = 4_000_000  // with the optimiser's
	MaxItems = 1 << 22    // of a list, or bytes of a string
)

// What things cost in steps. A step is about the time of an addition in the source, or a word of memory that may
// be kept, so one limit bounds both. An operation costs one, and the graph costs its words.
const (
	Call     = 8
	Argument = 10 // of a layer that waits for the rest
	Item     = 3
	Part     = 40 // of a concat
	Weight   = 40
	Owner    = 30
	Neuron   = 22
	Element  = 6 // that edges start from
	Edge     = 5
)

var (
	exhausted = fault.Fatalf("the net takes more than %d steps to expand", MaxSteps)
	tooDeep   = fault.Fatalf("calls or lists are nested more than %d deep; does a layer call itself without end?", MaxDepth)
)

// Budget counts steps and depth, and faults when either passes its limit.
type Budget struct {
	graph *ir.Graph
	steps int
	depth int
}

// New returns a budget that includes the memory of a graph.
func New(g *ir.Graph) *Budget { return &Budget{graph: g} }

// Spent returns the steps so far.
func (b *Budget) Spent() int { return b.steps + b.graph.Words() }

// Spend counts some steps.
func (b *Budget) Spend(steps int) { b.SpendOn(1, steps) }

// SpendOn is Spend for a number of things, however great.
func (b *Budget) SpendOn(count, stepsEach int) {
	b.steps += min(count, MaxSteps) * stepsEach
	if b.Spent() > MaxSteps {
		panic(exhausted)
	}
}

// Refund takes some steps back.
func (b *Budget) Refund(steps int) { b.steps -= steps }

// Renew starts the count afresh, with some steps to spare.
func (b *Budget) Renew(spare int) { b.Refund(b.Spent() + spare) }

// List counts a new list, and returns its length.
func (b *Budget) List(length int) int {
	CheckLength(length)
	b.SpendOn(length, Item)
	return length
}

// CheckLength holds a list or a string to MaxItems.
func CheckLength(length int) {
	if length > MaxItems {
		panic(fault.Fatalf("a list or a string may have at most %d items", MaxItems))
	}
}

// Descend counts a level of recursion, and returns the one to Return to.
func (b *Budget) Descend() (level int) {
	if b.depth >= MaxDepth {
		panic(tooDeep)
	}
	b.depth++
	return b.depth - 1
}

// Return ends the recursion below a level.
func (b *Budget) Return(level int) { b.depth = level }
