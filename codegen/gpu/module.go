// Package gpu writes a model's programs for NVIDIA's GPUs, from sm_80 on. This file is all that a runtime needs to know.
package gpu

import (
	"fmt"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// HaltOffset is where a word follows the others of the Settings region. While it is not 0, no kernel stores to Weights.
var HaltOffset = len(plan.AllSettings) * ir.Int.Size()

// Module is a model compiled for a GPU.
//
// Its plans say where each variable lies, as on a CPU. Every weight, gradient and state is row-major, and has the same
// place in each program that uses it, so prediction can read the Weights region of training.
// A plan has no Direct, no Lookups and nothing in the private regions.
type Module struct {
	passes.Plans
	Programs map[*plan.Program]*Program // for each plan, and each of its Shorter ones
}

// Program is the code of one plan.
type Program struct {
	Text     string // one module of PTX
	Kernels  []Kernel
	Stages   [][]Task          // as in the plan, so the first fills Prepared
	Sizes    [plan.Regions]int // in place of the plan's, since split sums need more
	MaxBatch int               // the most examples that offsets of 32 bits reach

	Schedule fmt.Stringer // for people to read
}

// Kernel is an entry of the text.
type Kernel struct {
	Name        string
	Threads     int // of a block, along x
	SharedBytes int // of dynamic shared memory; over 48 KiB, the driver must be asked for it
}

// Task is some launches that run in order, once or for each step of time.
type Task struct {
	Launches []Launch
	After    []int // the earlier tasks of its stage that it must wait for; it may run beside any others

	Time     ir.Dim // how many steps; 1 outside a recurrence
	Reversed bool   // time runs from the last step down to 0
}

// Launch starts a kernel, whose parameters are a .u64 for each pointer and then a .u32 for each size.
type Launch struct {
	Label string
	Kind  string  // "product", "reduce" or "map"
	FLOPs float64 // for one example, in all steps of time

	Kernel int     // in the program's Kernels
	Blocks []Count // their product is the grid, along x; if that is 0, there is nothing to launch

	// Each is region + Start + Offset + time·Steps[0] + past·PerPast,
	// with Start times the capacity in the region PerExample.
	// Regions start at multiples of 256 bytes, and need not be cleared.
	Pointers []plan.Address
	Sizes    []ir.Dim // each at its length in this run
}

// Count is the product of some lengths, divided by Per and rounded up.
type Count = grid.Count
