package grid

import (
	"math"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// Tile is what one block multiplies. It takes the terms a slab at a time, and copies the next slabs meanwhile.
type Tile struct {
	Size   [2]int // rows and columns
	Warps  [2]int // side by side along each
	Slices int    // warps that share the same results, and take the terms of a slab in turn
	Depth  int    // of a slab
	Slabs  int    // in shared memory
}

// The results and the terms that a warp takes at the least.
const (
	MinRows, MinColumns = 16, 8
	WarpDepth           = 16
)

// Threads returns those of a block.
func (t Tile) Threads() int { return t.Warps[0] * t.Warps[1] * t.Slices * Warp }

// Pitch returns the elements from one line of a side's slab to the next, and the number of lines.
// The padding puts the elements that a warp reads together in different banks.
func (t Tile) Pitch(side int, alongTerms bool) (pitch, lines int) {
	if alongTerms {
		return t.Depth + Quad, t.Size[side]
	}
	return t.Size[side] | 2*Quad, t.Depth
}

// SlabLength returns the floats of one side's slab, whichever way it lies.
func (t Tile) SlabLength(side int) int {
	termPitch, rows := t.Pitch(side, true)
	rowPitch, terms := t.Pitch(side, false)
	return max(termPitch*rows, rowPitch*terms)
}

// product is the planned size of a stack of matrix products.
type product struct {
	stack, terms int
	size         [2]int
}

// newTile gives a block up to eight warps. Those that its results do not need share its terms, if there are enough.
func newTile(rows, columns, terms int) Tile {
	const warps, usualSide, mostSlabs = 8, 32, 4
	t := Tile{Size: [2]int{rows, columns}}
	t.Warps[1] = max(columns/usualSide, 1)
	t.Warps[0] = min(max(rows/usualSide, 1), warps/t.Warps[1])
	t.Slices = min(warps/(t.Warps[0]*t.Warps[1]), ceilPowerOfTwo(ints.CeilDiv(terms, WarpDepth)))
	for side, least := range [2]int{MinRows, MinColumns} {
		for t.Threads() < warps*Warp && t.Size[side] > least*t.Warps[side] {
			t.Warps[side] *= 2
		}
	}
	fitting := func() int { return maxShared / ir.Float.Size() / (t.SlabLength(0) + t.SlabLength(1)) }
	t.Depth = max(t.Slices, 2) * WarpDepth
	if t.Slices == 1 && (terms <= WarpDepth || fitting() < 3) {
		t.Depth = WarpDepth
	}
	t.Slabs = min(fitting(), mostSlabs, ints.CeilDiv(terms, t.Depth)+1)
	return t
}

// bestTile returns the tile, and the number of pieces of each sum, that should take the least time.
func (d *Device) bestTile(p product) (best Tile, splits int) {
	const longestSide, mostSplits = 128, 512
	least := plan.Cycles(math.Inf(1))
	for rows := MinRows; rows <= longestSide; rows *= 2 {
		for columns := MinColumns; columns <= longestSide; columns *= 2 {
			for pieces := 1; pieces <= min(mostSplits, ints.CeilDiv(p.terms, WarpDepth)); pieces += 1 + pieces/4 {
				t := newTile(rows, columns, ints.CeilDiv(p.terms, pieces))
				if time := d.time(p, t, pieces); time < least && t.Slabs >= 2 {
					best, splits, least = t, pieces, time
				}
			}
		}
	}
	return best, splits
}

// time estimates a product: the busiest processor's work, the waits that no other block fills, and any second launch.
func (d *Device) time(p product, t Tile, pieces int) plan.Cycles {
	const together = 2 // blocks on a processor
	bytes := func(elements int) float64 { return float64(elements * ir.Float.Size()) }
	rows, columns := t.Size[0], t.Size[1]
	blocks := p.stack * ints.CeilDiv(p.size[0], rows) * ints.CeilDiv(p.size[1], columns) * pieces
	turns := ints.CeilDiv(blocks, d.Processors)
	slabs := ints.CeilDiv(p.terms, pieces*t.Depth)

	multiply := float64(rows*columns*t.Depth) / d.Products
	fetch := bytes((rows+columns)*t.Depth) / d.CacheBytes
	share := bytes((rows*(t.Warps[1]+1)+columns*(t.Warps[0]+1))*t.Depth) / d.SharedBytes
	finish := bytes(rows*columns)/d.CacheBytes + bytes(2*rows*columns*t.Slices)/d.SharedBytes
	work := plan.Cycles(max(multiply, fetch, share)).Times(slabs) + plan.Cycles(finish)
	waits := d.Latency.Times(2 + slabs/max(t.Slabs-1, 1))

	time := work.Times(turns) + waits.Times(ints.CeilDiv(turns, together))/together
	if pieces > 1 {
		time += d.Launch + plan.Cycles(bytes(p.stack*p.size[0]*p.size[1]*pieces)/d.CacheBytes/float64(d.Processors))
	}
	return time
}
