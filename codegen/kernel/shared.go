package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// This file writes the runtime's tiles, which all models share. They are products like any other,
// but that the distance between rows is known only at run time, so each row of the registers has a pointer.

// The axes of a tile.
const (
	tileRows = iota
	tileColumns
	tileDepth
)

// What the runtime tells a tile, after its rows and its depth.
var (
	pitchWord = vector.Word{Field: vector.BlockCount, Range: 2}
	leadWord  = vector.Word{Field: vector.BlockCount, Range: 3}
	paceWord  = vector.Word{Field: vector.BlockCount, Range: 4}
)

// GenerateTile writes a [plan.Tile] for a type of weights.
func GenerateTile(weights ir.Type, m *plan.Machine, isa vector.ISA) *vector.Func {
	const stepsPerTurn = 4 // of the innermost loop, among which to share the moving of so many pointers
	g := newGenerator(tileKernel(weights, m), m, isa)
	for operand := range g.k.Operands {
		g.Pointer(operand)
	}
	g.startRows()
	if g.Lanes > 1 {
		g.tile.size[tileDepth] = stepsPerTurn
		g.advance(vector.AdvanceBy, plan.TileAhead, 1, leadWord)
		g.streams = []stream{{pointer: plan.TileAhead, rate: float64(ir.WordBytes*g.Lanes) / plan.PaceRows, isPaced: true}}
	}

	g.Emit(vector.Instr{Op: vector.Count, Counter: tileRows, Word: vector.Word{Field: vector.BlockCount}})
	for rows := g.tile.size[tileRows]; rows > 0; rows-- {
		g.loop(tileRows, tileRows, rows, func() {
			g.walkAxis(tileColumns, g.results)
			for _, pointer := range g.rowPointers {
				g.advance(vector.AdvanceBy, pointer, rows, pitchWord)
			}
		})
	}
	return g.Finish()
}

// tileKernel returns a typical product, for which to choose the registers.
func tileKernel(weights ir.Type, m *plan.Machine) *plan.Kernel {
	varying := func(size int) ir.Dim { return ir.Dim{Size: size, Symbol: ir.FirstLength.Symbol()} }
	operand := func(t ir.Type, strides ...int) plan.Operand {
		return plan.Operand{Type: t, Layout: plan.Layout{Strides: strides}}
	}
	k := plan.NewTileKernel([]plan.Axis{
		tileRows:    {Dim: varying(m.RowGrain())},
		tileColumns: {Dim: ir.Dim{Size: plan.TileColumns}},
		tileDepth:   {Dim: varying(m.MaxDepth()), Kind: plan.Reduced},
	}, []plan.Operand{
		plan.TileInput: operand(ir.Uint8x4, m.MaxDepth(), 0, 1),
		plan.TilePanel: operand(weights, 0, 1, plan.TileColumns),
		plan.TileSums:  operand(ir.Int, plan.TileColumns, 1, 0),
		plan.TileAhead: operand(weights, 0, 0, 0),
	})
	k.Outer = []int{tileRows, tileDepth}
	return k
}

// startRows makes an operand of each row of the input that the registers hold.
func (g *generator) startRows() {
	input := &g.k.Operands[plan.TileInput]
	input.Strides = slices.Clone(input.Strides)
	input.Strides[tileRows] = 0
	g.rowPointers = []int{plan.TileInput}
	for row := 1; row < g.tile.size[tileRows]; row++ {
		pointer := g.Pointer(plan.TileInput)
		g.advance(vector.AdvanceBy, pointer, row, pitchWord)
		g.rowPointers = append(g.rowPointers, pointer)
		g.k.Operands = append(g.k.Operands, g.k.Operands[plan.TileInput])
		g.behind = append(g.behind, 0)
	}
}
