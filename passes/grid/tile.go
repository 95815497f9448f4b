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
	MinRows    = 16
	MinColumns = 8
	WarpDepth  = 16
)

// TilesTogether is how many blocks of a product share a processor, so that one works while another waits.
const TilesTogether = 2

// Threads returns those of a block.
func (t Tile) Threads() int { return t.Warps[0] * t.Warps[1] * t.Slices * Warp }

// Pitch returns the elements from one line of a side's slab to the next, and the number of lines.
// The padding puts the elements that a warp reads TilesTogether in different banks.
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
	widths       [2]int // of the copies of each side
	ending       int    // how many expressions finish each result
}

// newTile shares a tile among warps. A large one has few, with more registers each, since they then read less shared memory.
// In a small one, those that the results do not need share the terms, if there are enough.
func (d *Device) newTile(rows, columns, terms int) Tile {
	const usualSide, large, mostSlabs = 32, 128 * 64, 4
	t := Tile{Size: [2]int{rows, columns}, Warps: [2]int{2, 2}, Slices: 1}
	if rows*columns < large {
		const warps = 8
		t.Warps = [2]int{max(rows/usualSide, 1), max(columns/usualSide, 1)}
		t.Slices = min(warps/(t.Warps[0]*t.Warps[1]), ceilPowerOfTwo(ints.CeilDiv(terms, WarpDepth)))
		for side, least := range [2]int{MinRows, MinColumns} {
			for t.Threads() < warps*Warp && t.Size[side] > least*t.Warps[side] {
				t.Warps[side] *= 2
			}
		}
	}
	t.Depth = min(max(t.Slices, 2), ceilPowerOfTwo(ints.CeilDiv(terms, WarpDepth))) * WarpDepth
	if rows*columns == large && d.LargestTile == large {
		t.Depth = WarpDepth // or the assembler would load further ahead than it has registers for
	}
	fitting := maxShared / ir.Float.Size() / (t.SlabLength(0) + t.SlabLength(1))
	t.Slabs = min(fitting, mostSlabs, ints.CeilDiv(terms, t.Depth)+1)
	return t
}

// fits reports whether there is shared memory for a slab beyond the one in use, and registers for the sums
// and for the address of each copy.
func (t Tile) fits(widths [2]int) bool {
	spare := 26<<10 - 48*t.Threads() // of a block's 32 Ki registers, as the assembler was seen to leave them
	copies := (t.Size[0]/widths[0] + t.Size[1]/widths[1]) * t.Depth
	return t.Slabs >= 2 && t.Size[0]*t.Size[1]*t.Slices+2*copies <= spare
}

// bestTile returns the tile, and the number of pieces of each sum, that should take the least time.
func (d *Device) bestTile(p product) (best Tile, splits int) {
	const longestSide, mostSplits = 128, 512
	const coarseness = 4 // each split that is tried has a quarter more pieces than the last
	least := plan.Cycles(math.Inf(1))
	for rows := MinRows; rows <= longestSide; rows *= 2 {
		for columns := MinColumns; columns <= min(longestSide, d.LargestTile/rows); columns *= 2 {
			for pieces := 1; pieces <= min(mostSplits, ints.CeilDiv(p.terms, WarpDepth)); pieces += 1 + pieces/coarseness {
				t := d.newTile(rows, columns, ints.CeilDiv(p.terms, pieces))
				if !t.fits(p.widths) {
					continue
				}
				if time := d.time(p, t, pieces); time < least {
					best, splits, least = t, pieces, time
				}
			}
		}
	}
	return best, splits
}

// time estimates a product: the busiest processor's work, the waits that no other block fills, and any second launch.
func (d *Device) time(p product, t Tile, pieces int) plan.Cycles {
	bytes := func(elements int) float64 { return float64(elements * ir.Float.Size()) }
	rows, columns := t.Size[0], t.Size[1]
	blocks := p.stack * ints.CeilDiv(p.size[0], rows) * ints.CeilDiv(p.size[1], columns) * pieces
	turns := ints.CeilDiv(blocks, d.Processors)
	slabs := ints.CeilDiv(p.terms, pieces*t.Depth)

	multiply := float64(rows*columns*t.Depth) / d.Products
	fetch := bytes((rows+columns)*t.Depth) / d.CacheBytes
	share := bytes((rows*(t.Warps[1]+1)+columns*(t.Warps[0]+1))*t.Depth) / d.SharedBytes
	finish := bytes(rows*columns)/d.CacheBytes + bytes(2*rows*columns*t.Slices)/d.SharedBytes
	slab := plan.Cycles(max(multiply, fetch, share))
	time := (slab.Times(slabs) + plan.Cycles(finish)).Times(turns)

	waits := max(d.Latency/plan.Cycles(t.Slabs-1)-slab, 0).Times(slabs) + d.Latency.Times(1+t.finishingRounds(p.ending, pieces))
	if turns > 1 {
		waits /= TilesTogether
	}
	time += waits.Times(ints.CeilDiv(turns, TilesTogether))
	if pieces > 1 {
		time += d.Launch + plan.Cycles(bytes(p.stack*p.size[0]*p.size[1]*pieces)/d.CacheBytes/float64(d.Processors))
	}
	return time
}

// finishingRounds returns how often a thread waits for the loads that finish its results. Those of a short formula overlap.
func (t Tile) finishingRounds(ending, pieces int) int {
	const short, overlapping = 16, 4
	rounds := ints.CeilDiv(t.Size[0]*t.Size[1], t.Threads()*Quad)
	if ending <= short || pieces > 1 {
		return ints.CeilDiv(rounds, overlapping)
	}
	return rounds
}
