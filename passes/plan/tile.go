package plan

import (
	"reflect"
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// The runtime's tiles multiply some rows of unsigned words by a panel of signed ones, and store a dense block of sums.
const (
	TileColumns = 64 // of the panel and the block

	// At a Pace of 1, a tile prefetches a panel's worth of memory while it multiplies PaceRows rows.
	PaceRows    = 96
	FastestPace = 8
)

// The operands of a tile.
const (
	TileInput = iota
	TilePanel
	TileSums
	TileAhead // where in the panel its prefetching starts, but for the Lead
)

// TileWeights lists the types of panel that the runtime has a tile for.
var TileWeights = []ir.Type{ir.Int8x4, ir.Int7x4}

// Tile is a kernel in the terms of the runtime's tiles.
type Tile struct {
	Weights ir.Type
	Within  int // the axis of the loop whose block holds the rows
	Rows    int // for each element of that block
	Depth   int // in words
	Pitch   int // the bytes from one row of the input to the next
	Lead    int // in bytes
	Pace    int
}

// NewTileKernel returns the product that a tile computes.
func NewTileKernel(axes []Axis, operands []Operand) *Kernel {
	return &Kernel{
		Axes: axes, Vector: len(axes) - 2, Operands: operands,
		Exprs: []Expr{
			{Op: ir.Read, Type: ir.Uint8x4, Access: Access{Operand: TileInput}},
			{Op: ir.Read, Type: operands[TilePanel].Type, Access: Access{Operand: TilePanel}},
			{Op: ir.Mul, Type: ir.Int, Args: []int{0, 1}},
			{Op: ir.Sum, Type: ir.Int, Args: []int{2}},
		},
		Stores: []Store{{Access{Operand: TileSums}, 3}},
	}
}

// AsTile reports whether a tile does in one call all that the kernel does in one turn of its loop.
func (k *Kernel) AsTile() (t Tile, ok bool) {
	if !k.multipliesPanel() {
		return t, false
	}
	input, panel, sums, ahead := k.Operands[TileInput], k.Operands[TilePanel], k.Operands[TileSums], k.Operands[TileAhead]
	pitch, allRows := input.Strides[k.Vector-1], 1
	t = Tile{Weights: panel.Type, Rows: 1, Depth: k.Axes[k.Vector+1].Size, Pitch: input.Bytes(pitch)}
	for i, axis := range slices.Backward(k.Axes[:k.Vector]) {
		if axis.Varies() {
			allRows *= axis.Span() // each block of them prefetches a whole panel
		} else {
			allRows *= axis.Size
		}
		isEven := input.Strides[i] == t.Rows*pitch && sums.Strides[i] == t.Rows*TileColumns
		switch {
		case axis.Kind != Parallel || panel.Strides[i] != 0:
			return t, false
		case t.Within > 0 && axis.Within > 0 && axis.Block == 1:
		case t.Within > 0 || !isEven:
			return t, false
		case axis.Within > 0:
			t.Within = axis.Within
		case axis.IsOuter():
			return t, false
		default:
			t.Rows *= axis.Size
		}
	}
	if ahead.Prefetch.Extent > 0 {
		t.Lead = ahead.Bytes(ahead.Prefetch.Lead)
		t.Pace = min(ints.CeilDiv(PaceRows, allRows), FastestPace)
	}
	return t, t.Within > 0
}

// multipliesPanel reports whether a kernel is a tile's in all but its rows.
func (k *Kernel) multipliesPanel() bool {
	if k.Vector < 1 || k.Vector != len(k.Axes)-2 || len(k.Operands) != TileAhead+1 || k.Accumulates {
		return false
	}
	model := NewTileKernel(k.Axes, k.Operands)
	columns := k.Axes[k.Vector]
	depth := k.Axes[k.Vector+1]
	walks := func(operand, alongColumns, alongDepth int) bool {
		return slices.Equal(k.Operands[operand].Strides[k.Vector:], []int{alongColumns, alongDepth})
	}
	hasFormula := reflect.DeepEqual(k.Exprs, model.Exprs) && slices.Equal(k.Stores, model.Stores)
	hasTypes := k.Operands[TileInput].Type == ir.Uint8x4 && slices.Contains(TileWeights, k.Operands[TilePanel].Type)
	hasLayout := walks(TileInput, 0, 1) && walks(TilePanel, 1, TileColumns) && walks(TileSums, 1, 0)
	hasWholePanels := columns.Symbol == ir.Static && columns.Size%TileColumns == 0
	takesOnePanel := columns.Within > 0 && columns.Block == TileColumns
	sumsAll := depth.IsReduced() && !depth.IsOuter()
	return hasFormula && hasTypes && hasLayout && hasWholePanels && takesOnePanel && sumsAll
}
