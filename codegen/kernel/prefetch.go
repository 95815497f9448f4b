package kernel

import (
	"slices"

	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

const lineBytes = 64

// prefetcher fetches the next block of a cold operand, a little at each step of the reduction, so that
// the traffic spreads over all the tiles that work on the present block.
type prefetcher struct {
	pointer int
	rate    float64 // bytes for each vector multiplied; 0 if there is nothing to fetch
}

func (g *generator) startPrefetcher() {
	cold := slices.IndexFunc(g.k.Operands, func(o plan.Operand) bool { return o.Cold })
	if cold < 0 || g.Lanes == 1 {
		return
	}
	operand := g.k.Operands[cold]
	sweep := plan.Operand{Layout: plan.Layout{Strides: slices.Clone(operand.Strides), Panel: operand.Panel}, Local: true}
	block, rows := operand.Panel.Width, 1
	for _, i := range g.axes(true) {
		block *= g.k.Axes[i].Span()
	}
	for i, axis := range g.k.Axes {
		if axis.Kind != plan.Reduced && operand.Strides[i] == 0 {
			rows *= axis.Size
		}
	}
	// Each call starts as far into the next block as its rows are into all rows.
	share := block
	for i, axis := range g.k.Axes {
		if axis.Kind != plan.Reduced && operand.Strides[i] == 0 {
			share /= axis.Size
			sweep.Strides[i] = share
		}
	}
	g.ahead = prefetcher{g.Pointer(cold), float64(g.Lanes*elementBytes) / float64(rows)}
	g.enter(g.ahead.pointer, sweep)
	g.advance(vector.Advance, g.ahead.pointer, block*elementBytes, vector.Word{})
}

// prefetch keeps pace with a number of vector multiplications.
func (g *generator) prefetch(vectors int) {
	if g.ahead.rate == 0 {
		return
	}
	bytes := int(g.ahead.rate*float64(vectors)) + 1
	for offset := 0; offset < bytes; offset += lineBytes {
		g.Emit(vector.Instr{Op: vector.Prefetch, Address: vector.Address{Pointer: g.ahead.pointer, Offset: offset}})
	}
	g.advance(vector.Advance, g.ahead.pointer, bytes, vector.Word{})
}

// prefetchEpilogue asks for what follows a product's sums before they start. Only training works on more than the cache holds.
func (g *generator) prefetchEpilogue(spots []spot) {
	if !g.k.Training || !g.isProduct || g.Lanes == 1 || g.k.Vector < 0 {
		return
	}
	for i, inner := range g.k.Inner() {
		e := g.k.Exprs[i]
		if operand := g.k.Operands[e.Operand]; inner || e.Op != ir.Read || operand.Local || slices.Index(operand.Strides, 0) < len(g.axes(false)) {
			continue
		}
		for _, s := range spots {
			if s.at[g.k.Vector]*elementBytes%lineBytes == 0 {
				g.Emit(vector.Instr{Op: vector.Prefetch, Address: g.address(e.Operand, s)})
			}
		}
	}
}
