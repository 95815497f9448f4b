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
	isInPlace bool // it reads what it stores to

	piece  []int // how much of each axis the code being written covers
	behind []int // how many bytes each pointer is behind the piece's first point

	sums []accumulators // for each vector of the piece's results

	streams    []stream
	lookaheads []lookahead
	late       []int // operands
}

// Generate writes k for an instruction set of the machine that it was planned for.
func Generate(k *plan.Kernel, m *plan.Machine, isa vector.ISA) *vector.Func {
	own := *k // whose operands prefetching changes
	own.Operands = slices.Clone(k.Operands)
	g := &generator{
		Builder: vector.NewBuilder(isa, k.Training && isa.CanFlush), machine: m, k: &own, tile: chooseTiling(k, m, isa), isProduct: k.IsProduct(),
		piece: make([]int, len(k.Axes)), behind: make([]int, len(k.Operands)),
	}
	for i, operand := range k.Operands {
		arg := i
		if slices.ContainsFunc(k.Exprs, func(e plan.Expr) bool { return e.Op == ir.Index && e.Operand == i }) {
			arg = -1
		}
		g.enter(g.Pointer(arg), operand)
	}
	g.isInPlace = slices.ContainsFunc(k.Stores, g.overwrites)
	g.startStreams()
	g.startLookaheads()
	g.walk(g.axes(false), g.results)
	return g.Finish()
}

// enter moves a pointer to the call's block.
func (g *generator) enter(pointer int, operand plan.Operand) {
	for loop, axis := range g.k.Outer {
		if operand.Banded && g.k.Axes[axis].InBand > 0 {
			continue
		}
		bytes := operand.Bytes(operand.Strides[axis])
		if operand.Panel.Width > 0 && operand.Panel.Axis == axis {
			bytes = operand.Bytes(operand.Panel.Stride) / operand.Panel.Width
		}
		g.advance(vector.AdvanceBy, pointer, bytes, vector.Word{Loop: loop})
		if operand.Local && g.k.Axes[axis].Symbol == ir.BatchSize {
			g.advance(vector.AdvanceBy, pointer, -bytes, vector.SweepStart)
		}
	}
}

func (g *generator) advance(op vector.Op, pointer, bytes int, by vector.Word) {
	if bytes != 0 {
		g.Emit(vector.Instr{Op: op, Address: vector.Address{Pointer: pointer}, Amount: bytes, Word: by})
	}
}
