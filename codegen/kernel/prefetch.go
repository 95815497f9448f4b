package kernel

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// stream is memory that is fetched a little at each step of the reduction, so that the traffic spreads over all the tiles.
type stream struct {
	pointer  int
	rate     float64 // bytes for each vector multiplied
	isPaced  bool    // the call's pace multiplies the rate
	fetched  int     // the bytes that the present piece has asked for
	mostRows int     // that a call takes of a sequence, or 0
}

// bytes returns how many go with some multiplications.
func (s stream) bytes(vectors int) int { return int(math.Ceil(s.rate * float64(vectors))) }

// haste returns how many more bytes go with some multiplications for each row that a call lacks.
// A call of a third of the rows then covers as much as a whole one, and none covers over a third more.
func (s stream) haste(vectors int) int {
	if s.mostRows == 0 {
		return 0
	}
	return 3 * s.bytes(vectors) / s.mostRows
}

// takesSequence reports whether a product's calls take blocks of rows along its first axis, and that alone has a run-time length.
func (g *generator) takesSequence() bool {
	first := g.k.Axes[0]
	return first.Varies() && first.IsOuter() && g.k.Vector > 0 && !slices.ContainsFunc(g.k.Axes[1:], plan.Axis.Varies)
}

// startStreams points each of the plan's prefetches at its first element. From then on, only prefetch moves them.
func (g *generator) startStreams() {
	vectors := 1
	for i, axis := range g.k.Axes {
		if i == g.k.Vector {
			axis.Size = ints.CeilDiv(axis.Size, g.Lanes)
		}
		vectors *= axis.Size
	}
	for i, operand := range g.k.Operands {
		if operand.Prefetch.Extent == 0 {
			continue
		}
		g.k.Operands[i].Strides = make([]int, len(g.k.Axes))
		if g.Lanes > 1 {
			s := stream{pointer: i, rate: float64(operand.Bytes(operand.Prefetch.Extent)) / float64(vectors)}
			if operand.Panel.Width > 0 && g.takesSequence() {
				s.mostRows = g.k.Axes[0].Span()
			}
			g.advance(vector.Advance, i, g.lead(s, operand.Bytes(operand.Prefetch.Lead)), vector.Word{})
			g.streams = append(g.streams, s)
		}
	}
}

// lead returns how many bytes a stream runs ahead. Memory gives most to a row that reads each panel in one pass
// if that asks only a little ahead.
func (g *generator) lead(s stream, planned int) int {
	const vectorsAhead = 128
	if g.k.IsSingleRow() && g.tile.size[0] >= g.k.Axes[0].Span() {
		return min(planned, int(s.rate)*vectorsAhead*g.machine.Lanes()/g.Lanes)
	}
	return planned
}

// fetchAlong asks for what is due after so many of the piece's multiplications. All at once would hold up the loads.
func (g *generator) fetchAlong(vectors int) {
	for i := range g.streams {
		s := &g.streams[i]
		for ; s.fetched < s.bytes(vectors); s.fetched += g.machine.CacheLine {
			g.Emit(vector.Instr{Op: vector.Prefetch, Address: vector.Address{Pointer: s.pointer, Offset: s.fetched}})
		}
	}
}

// prefetch keeps pace with a number of vector multiplications.
func (g *generator) prefetch(vectors int) {
	for i, s := range g.streams {
		bytes := s.bytes(vectors)
		if s.isPaced {
			g.fetchLines(vector.Address{Pointer: s.pointer}, bytes*plan.FastestPace)
			g.advance(vector.AdvanceBy, s.pointer, bytes, paceWord)
			continue
		}
		haste := s.haste(vectors)
		bytes += haste * s.mostRows
		g.fetchLines(vector.Address{Pointer: s.pointer, Offset: s.fetched}, bytes-s.fetched)
		g.streams[i].fetched = 0
		g.advance(vector.Advance, s.pointer, bytes, vector.Word{})
		g.advance(vector.AdvanceBy, s.pointer, -haste, g.blockCount(0))
	}
	for _, l := range g.lookaheads {
		address, last := g.address(l.operand, g.origin()), len(g.k.Axes)-1
		address.Offset += l.lead
		ahead := g.k.Operands[l.operand]
		g.fetchLines(address, ahead.Bytes(g.piece[last]*ahead.Strides[last]))
	}
}

func (g *generator) fetchLines(from vector.Address, bytes int) {
	for end := from.Offset + bytes; from.Offset < end; from.Offset += g.machine.CacheLine {
		g.Emit(vector.Instr{Op: vector.Prefetch, Address: from})
	}
}

// lookahead is a copy of an operand that passes over a later tile's rows while the present tile sums.
type lookahead struct{ operand, lead int }

// lateOperands returns what a product reads after its sums and may have to wait for. Only training works on more than the cache holds.
func (g *generator) lateOperands() (late []int) {
	if !g.k.Training || !g.isProduct || g.Lanes == 1 || g.k.Vector < 0 {
		return nil
	}
	for i, inner := range g.k.Inner() {
		e := g.k.Exprs[i]
		if inner || e.Op != ir.Read {
			continue
		}
		operand := g.k.Operands[e.Operand]
		if isOnePerResult := slices.Index(operand.Strides, 0) >= len(g.axes(false)); isOnePerResult && !operand.InCache {
			late = append(late, e.Operand)
		}
	}
	return late
}

// startLookaheads prefetches the late operands whose rows follow one another, and leaves the others in g.late.
func (g *generator) startLookaheads() {
	const tilesAhead = 4
	sums, rows := g.axes(true), g.k.Vector-1
	for _, operand := range g.lateOperands() {
		ahead := g.k.Operands[operand]
		if len(sums) != 1 || rows < 0 || !g.rowsFollow(ahead) {
			g.late = append(g.late, operand)
			continue
		}
		g.enter(g.Pointer(operand), ahead)
		height, width := g.tile.size[rows], min(g.tile.size[g.k.Vector], ahead.Strides[rows])
		ahead.Strides = slices.Clone(ahead.Strides)
		ahead.Strides[g.k.Vector] = height // tiles that lie side by side each fetch a part of their rows' memory
		ahead.Strides[sums[0]] = ints.CeilDiv(height*width, g.k.Axes[sums[0]].Span())
		g.lookaheads = append(g.lookaheads, lookahead{len(g.k.Operands), ahead.Bytes(tilesAhead * height * ahead.Strides[rows])})
		g.k.Operands = append(g.k.Operands, ahead)
		g.behind = append(g.behind, 0)
	}
}

// prefetchEpilogue asks for what follows a product's sums before they start.
func (g *generator) prefetchEpilogue(spots []spot) {
	for _, operand := range g.late {
		for _, s := range spots {
			if g.k.Operands[operand].Bytes(s.at[g.k.Vector])%g.machine.CacheLine == 0 {
				g.fetchLines(g.address(operand, s), 1)
			}
		}
	}
}
