package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
)

// axes returns the reduced axes, or the others.
func (g *generator) axes(reduced bool) []int {
	return slices.DeleteFunc(ir.AllAxes(len(g.k.Axes)), func(i int) bool {
		return g.k.Axes[i].IsReduced() != reduced
	})
}

// walk writes loops that cover the axes, with body written once for each shape of piece.
func (g *generator) walk(axes []int, body func()) {
	if len(axes) == 0 {
		body()
		return
	}
	i := axes[0]
	g.walkAxis(i, func() { g.walk(axes[1:], body) })
	if g.tile.hasRuns(i) && len(axes) < len(g.axes(true)) {
		g.carry() // or what is left of each row would pile up along the outer axes
	}
}

func (g *generator) walkAxis(i int, inside func()) {
	axis, tile := g.k.Axes[i], g.tile.size[i]
	run, takeRuns := g.runsAlong(i, inside)
	if axis.Block != 1 && (axis.Symbol != ir.Static || len(axis.CallLengths()) > 1) {
		count := g.blockCount(i)
		g.Emit(vector.Instr{Op: vector.Count, Counter: i, Word: count})
		if run > 0 {
			takeRuns()
		}
		for _, size := range g.pieces(i) {
			g.loop(i, i, size, inside)
		}
		for pointer, operand := range g.k.Operands {
			g.advance(vector.AdvanceBy, pointer, -operand.Bytes(operand.Strides[i]), count)
		}
		return
	}

	rest := axis.Span()
	if run > 0 && rest >= run {
		g.Emit(vector.Instr{Op: vector.Count, Counter: i, Amount: rest})
		takeRuns()
		rest %= run
	}
	if rest >= 2*tile {
		g.Emit(vector.Instr{Op: vector.Count, Counter: i, Amount: rest})
		g.loop(i, i, tile, inside)
		rest %= tile
	}
	for ; rest > 0; rest -= g.piece[i] {
		g.piece[i] = min(rest, tile)
		inside()
		g.move(i, g.piece[i])
	}
	g.move(i, -axis.Span())
}

// blockCount returns the word that tells a call how much of an outer axis it takes.
func (g *generator) blockCount(axis int) vector.Word {
	return vector.Word{Field: vector.BlockCount, Range: slices.Index(g.k.Outer, axis)}
}

// runsAlong returns the length of the runs in which an axis is taken as far as they go, or 0, and what writes their loop.
func (g *generator) runsAlong(i int, inside func()) (length int, write func()) {
	switch {
	case g.tile.hasPairs && g.k.Axes[i].IsReduced():
		return ir.PairPeriod, g.periods
	case g.tile.hasRuns(i):
		return g.tile.cascade.length, func() { g.runs(inside) }
	}
	return 0, nil
}

// pieces returns sizes, largest first, that add up to any length that a call may have along an axis.
func (g *generator) pieces(i int) []int {
	axis, tile := g.k.Axes[i], g.tile.size[i]
	sizes := []int{tile}
	switch {
	case axis.Symbol == ir.Static:
		for _, length := range axis.CallLengths() {
			sizes = append(sizes, length%tile)
		}
	case i == g.k.Vector:
		sizes = append(sizes, g.Lanes, 1)
		if axis.Varies() {
			sizes = append(sizes, 8, 4) // short sequences are common
		}
	case g.tile.hasPairs: // so narrow a tile is idle half the time on a few rows, so what is left goes in one piece
		for size := 1; size < tile; size++ {
			sizes = append(sizes, size)
		}
	case g.isProduct && !axis.IsReduced() && g.Lanes > 1:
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

// loop repeats pieces of one size along an axis while a counter allows.
func (g *generator) loop(counter, axis, size int, body func()) {
	g.piece[axis] = size
	start := slices.Clone(g.behind)
	g.Emit(vector.Instr{Op: vector.Loop, Counter: counter, Amount: size})
	body()
	g.move(axis, size)
	for pointer := range g.behind {
		g.advance(vector.Advance, pointer, g.behind[pointer]-start[pointer], vector.Word{})
	}
	g.behind = start
	g.Emit(vector.Instr{Op: vector.End, Counter: counter, Amount: size})
}

// move shifts the piece along an axis. The pointers catch up only at the end of a loop.
func (g *generator) move(axis, distance int) {
	for pointer, operand := range g.k.Operands {
		g.behind[pointer] += operand.Bytes(distance * operand.Strides[axis])
	}
}
