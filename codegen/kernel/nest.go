// Package kernel writes a planned kernel in the vector language: it chooses a tile for the machine's
// registers, and wraps the tile's code in loops.
package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

const elementBytes = 4

// generator has one pointer for each operand, with the same number.
type generator struct {
	*vector.Builder
	k         *plan.Kernel
	tile      tiling
	isProduct bool
	isInPlace bool // it reads what it stores to

	piece  []int // how much of each axis the code being written covers
	behind []int // how many bytes each pointer is behind the piece's first point

	streams []stream
	scouts  []scout
	late    []int // operands
}

// Generate writes k for a machine.
func Generate(k *plan.Kernel, m vector.Machine) *vector.Func {
	own := *k // whose operands prefetching changes
	own.Operands = slices.Clone(k.Operands)
	g := &generator{
		Builder: vector.NewBuilder(m, k.Training && m.CanFlush), k: &own, tile: chooseTiling(k, m), isProduct: k.IsProduct(),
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
	g.sendScouts()
	g.walk(g.axes(false), g.results)
	return g.Finish()
}

// enter moves a pointer to the call's block.
func (g *generator) enter(pointer int, operand plan.Operand) {
	for loop, axis := range g.k.Outer {
		bytes := operand.Strides[axis] * elementBytes
		if operand.Panel.Width > 0 && operand.Panel.Axis == axis {
			bytes = operand.Panel.Stride * elementBytes / operand.Panel.Width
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

// axes returns the reduced axes, or the others.
func (g *generator) axes(reduced bool) []int {
	return slices.DeleteFunc(ir.AxesExcept(len(g.k.Axes)), func(i int) bool {
		return g.k.Axes[i].Kind == plan.Reduced != reduced
	})
}

// walk writes loops that cover the axes, with body written once for each shape of piece.
func (g *generator) walk(axes []int, body func()) {
	if len(axes) == 0 {
		body()
		return
	}
	i := axes[0]
	axis, tile, inside := g.k.Axes[i], g.tile.size[i], func() { g.walk(axes[1:], body) }
	if axis.Block != 1 && (axis.Symbol != ir.Static || axis.Size%axis.Span() != 0) {
		count := vector.Word{IsCount: true, Loop: slices.Index(g.k.Outer, i)}
		g.Emit(vector.Instr{Op: vector.Count, Counter: i, Word: count})
		for _, size := range g.pieces(i) {
			g.loop(i, size, inside)
		}
		for pointer, operand := range g.k.Operands {
			g.advance(vector.AdvanceBy, pointer, -operand.Strides[i]*elementBytes, count)
		}
		return
	}

	rest := axis.Span()
	if rest >= 2*tile {
		g.Emit(vector.Instr{Op: vector.Count, Counter: i, Amount: rest})
		g.loop(i, tile, inside)
		rest %= tile
	}
	for ; rest > 0; rest -= g.piece[i] {
		g.piece[i] = min(rest, tile)
		inside()
		g.move(i, g.piece[i])
	}
	g.move(i, -axis.Span())
}

// pieces returns sizes, largest first, that add up to any length that a call may have along an axis.
func (g *generator) pieces(i int) []int {
	axis, tile := g.k.Axes[i], g.tile.size[i]
	sizes := []int{tile}
	switch {
	case axis.Symbol == ir.Static:
		sizes = append(sizes, axis.Block%tile, axis.Size%axis.Block%tile)
	case i == g.k.Vector:
		sizes = append(sizes, g.Lanes, 1)
		if axis.Varies() {
			sizes = append(sizes, 8, 4) // short sequences are common
		}
	case g.isProduct && axis.Kind != plan.Reduced && g.Lanes > 1:
		sizes = append(sizes, 4, 2, 1)
		if g.streams != nil {
			sizes = append(sizes, 3) // each piece is another pass over cold weights
		}
	default:
		sizes = append(sizes, 1)
	}
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size == 0 || size > tile })
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return slices.Compact(sizes)
}

// loop repeats pieces of one size while the axis's counter allows.
func (g *generator) loop(axis, size int, body func()) {
	g.piece[axis] = size
	start := slices.Clone(g.behind)
	g.Emit(vector.Instr{Op: vector.Loop, Counter: axis, Amount: size})
	body()
	g.move(axis, size)
	for pointer := range g.behind {
		g.advance(vector.Advance, pointer, g.behind[pointer]-start[pointer], vector.Word{})
	}
	g.behind = start
	g.Emit(vector.Instr{Op: vector.End, Counter: axis, Amount: size})
}

// move shifts the piece along an axis. The pointers catch up only at the end of a loop.
func (g *generator) move(axis, distance int) {
	for pointer, operand := range g.k.Operands {
		g.behind[pointer] += distance * operand.Strides[axis] * elementBytes
	}
}

// spot is the place of one vector in a piece.
type spot struct {
	at    []int
	lanes int
}

// spots returns the vectors of the piece along some axes, starting from one spot.
func (g *generator) spots(from spot, axes []int) []spot {
	spots := []spot{from}
	for _, axis := range axes {
		var wider []spot
		for _, s := range spots {
			for offset := 0; offset < g.piece[axis]; offset++ {
				next := spot{slices.Clone(s.at), s.lanes}
				if next.at[axis] = offset; axis == g.k.Vector {
					next.lanes = min(g.Lanes, g.piece[axis]-offset)
					offset += g.Lanes - 1
				}
				wider = append(wider, next)
			}
		}
		spots = wider
	}
	return spots
}

func (g *generator) origin() spot { return spot{make([]int, len(g.k.Axes)), 1} }

// address returns where an operand is at a spot.
func (g *generator) address(operand int, s spot) vector.Address {
	return g.direct(plan.Access{Operand: operand}, s)
}

// direct returns where an access leads at a spot, without its indirection.
func (g *generator) direct(access plan.Access, s spot) vector.Address {
	offset := ir.Affine{Offset: access.Offset, Steps: g.k.Operands[access.Operand].Strides}.At(s.at)
	return vector.Address{Pointer: access.Operand, Offset: g.behind[access.Operand] + offset*elementBytes}
}

// indirect adds the indirection of an access, if all lanes share it.
func (g *generator) indirect(access plan.Access, s spot) vector.Address {
	address := g.direct(access, s)
	if access.Scale != 0 {
		via := g.address(access.Via, s)
		address.Via, address.ViaOffset, address.Scale = via.Pointer, via.Offset, access.Scale*elementBytes
	}
	return address
}
