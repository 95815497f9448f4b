package kernel

import (
	"slices"

	"github.com/netc/netc/passes/plan"
)

// This file orders the code of a kernel that stores many values at each point, as one of Winograd's transforms does.
// Its sums give a core enough to do side by side as they are. With all of them interleaved, few would stay in registers.

func (g *generator) hasManyStores() bool {
	const many = 8
	return len(g.k.Stores) > many && !g.k.Reduces() && !g.isInPlace
}

// finishInTurns takes a few stores at a time, and interleaves only their functions.
func (g *generator) finishInTurns(spots []spot) {
	for _, s := range spots {
		p := g.point(s)
		for stores := range slices.Chunk(g.k.Stores, max(g.Registers/4, 1)) {
			for _, store := range stores {
				p.upToFunctions(store.Expr)
			}
			g.Overlap(func() { p.storeAll(stores) })
		}
	}
	g.Forget()
}

// upToFunctions evaluates the parts of an expression that need no function such as exp. It reports whether that is all of it.
func (p point) upToFunctions(expr int) bool {
	if p.values[expr] != unknown {
		return true
	}
	e := p.k.Exprs[expr]
	isPlain := p.machine.Cost(e.Op) < p.machine.Function
	for _, arg := range e.Args {
		isPlain = p.upToFunctions(arg) && isPlain
	}
	if isPlain {
		p.value(expr)
	}
	return isPlain
}

func (p point) storeAll(stores []plan.Store) {
	for _, store := range stores {
		p.store(store, p.spot, p.value(store.Expr))
	}
}
