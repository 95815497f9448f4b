package arrange

import (
	"slices"

	"github.com/netc/netc/ir"
)

// contractionOnGPU leaves weights row-major, since a product on a GPU takes its operands through shared memory,
// in whichever direction they are contiguous. A layer's result has its channels innermost, where the next sums over them.
func (a *arranger) contractionOnGPU(old *ir.Node, args []*ir.Node) *ir.Node {
	n := a.g.Like(old, a.withLongRows(old, args[0]), a.withLongRows(old, args[1]))
	if !n.Shape.HasBatch() && a.updated[old] != nil {
		a.arrangements[n] = a.OfVariable(a.updated[old], n.Shape)
		return n
	}
	lead := 0
	if a.isFixed(n.Args[0]) || n.Args[1].Shape.HasBatch() && !n.Args[0].Shape.HasBatch() {
		lead = 1
	}
	loops := a.ArrangementOf(n.Args[lead]).pulled(n.Maps[lead])
	for _, axis := range n.Maps[1-lead].Used(len(n.Domain)) {
		if !n.Maps[lead].Uses(axis) {
			loops = loops.withMinor(axis)
		}
	}
	result := loops.pushed(n.ResultMap()).Covering(n.Shape)
	if !a.isFixed(n.Args[1-lead]) && result.order != nil {
		result = result.withMinor(slices.Max(result.order)).Covering(n.Shape) // as attention's heads are joined
	}
	a.arrangements[n] = result
	return n
}

// withLongRows copies the filters of a large convolution so that a long axis is innermost, and not their few taps.
func (a *arranger) withLongRows(contraction, x *ir.Node) *ir.Node {
	const longRow, worthALaunch = 16, 1 << 20 // elements, and products
	have := a.ArrangementOf(x).Covering(x.Shape)
	hasTaps := len(have.order) > 2 // besides the channels in and out
	if !a.isFixed(x) || !hasTaps || contraction.Domain.Len() < worthALaunch {
		return x
	}
	for _, axis := range slices.Backward(have.order) {
		if x.Shape[axis].Size >= longRow {
			return a.alongAxis(x, axis)
		}
	}
	return x
}
