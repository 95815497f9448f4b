// Package kernel writes a planned kernel in the vector language: it chooses a tile for the target's
// registers, and wraps the tile's code in loops.
package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// generator has one pointer for each operand, with the same number.
type generator struct {
	*vector.Builder
	machine   *plan.Machine
	k         *plan.Kernel
	tile      tiling
	isProduct bool
	words     []*wordProduct
	isInPlace bool // it reads what it stores to

	piece  []int // how much of each axis the code being written covers
	behind []int // how many bytes each pointer is behind the piece's first point

	rowPointers []int // in one of the runtime's tiles, the operand for each row of the piece's input

	sums []accumulators // for each vector of the piece's results

	streams    []stream
	lookaheads []lookahead
	late, cold []int // operands
}

func newGenerator(k *plan.Kernel, m *plan.Machine, isa vector.ISA) *generator {
	own := *k // whose operands prefetching changes
	own.Operands = slices.Clone(k.Operands)
	return &generator{
		Builder: vector.NewBuilder(isa, k.Training && isa.CanFlush), machine: m, k: &own, tile: chooseTiling(k, m, isa), isProduct: k.IsProduct(),
		words: wordProducts(k, isa), piece: make([]int, len(k.Axes)), behind: make([]int, len(k.Operands)),
	}
}

// Generate writes k for an instruction set of the machine that it was planned for.
func Generate(k *plan.Kernel, m *plan.Machine, isa vector.ISA) *vector.Func {
	g := newGenerator(k, m, isa)
	for i, operand := range k.Operands {
		if slices.ContainsFunc(k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Index && e.Operand == i }) {
			g.startCounter(g.Pointer(-1), operand)
		} else {
			g.enter(g.Pointer(i), operand)
		}
	}
	g.isInPlace = slices.ContainsFunc(k.Stores, g.overwrites)
	g.startStreams()
	g.startLookaheads()
	g.cold = g.coldOperands()
	g.skipZeros()
	g.walkResults()
	return g.Finish()
}

// enter moves a pointer to the call's block.
func (g *generator) enter(pointer int, operand plan.Operand) {
	for loop, axis := range g.k.Outer {
		g.advance(vector.AdvanceBy, pointer, operand.Bytes(operand.Step(axis)), vector.Word{Field: vector.BlockStart, Range: loop})
	}
}

// startCounter is enter for a pointer that only counts, and so has not been moved by the enclosing loops.
func (g *generator) startCounter(pointer int, operand plan.Operand) {
	g.enter(pointer, operand)
	for loop, axis := range g.k.Outer {
		if g.k.Axes[axis].Within > 0 {
			g.advance(vector.AdvanceBy, pointer, operand.Bytes(operand.Step(axis)), vector.Word{Field: vector.RangeOrigin, Range: loop})
		}
	}
}

func (g *generator) advance(op vector.Op, pointer, bytes int, by vector.Word) {
	if bytes != 0 {
		g.Emit(vector.Instr{Op: op, Address: vector.Address{Pointer: pointer}, Amount: bytes, Word: by})
	}
}
