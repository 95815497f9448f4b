package arrange

import (
	"github.com/netc/netc/ir"
)

// operand returns a contraction's k'th operand, contiguous along the vector axis if it moves along it.
// Weights are packed: laid out in the order in which the loops will read them.
func (a *arranger) operand(n *ir.Node, k, vector int, loops Arrangement) ir.Operand {
	operand := n.Operand(k)
	if vector < 0 || !operand.At.Uses(vector) {
		if !operand.Inline && operand.Op != ir.Append {
			operand.Node = a.alongSum(n, ir.Operand{Node: a.withoutPanels(operand.Node), At: operand.At})
		}
		return operand
	}
	packed := a.packing(n, k, vector, loops)
	if operand.Op == ir.Append && a.isUnsettled(operand.Node) {
		a.variables[operand.Var] = packed.pushed(operand.At).Covering(operand.Shape) // new steps could not find their place in panels
	}
	if _, whole := operand.At.Inverse(n.Domain, operand.Shape); whole && a.isUnsettled(operand.Node) {
		own := packed.pushed(operand.At)
		own.panel = packed.panel
		a.variables[operand.Var] = own
	}
	switch {
	case operand.Inline:
		return ir.Operand{Node: a.packSources(n.Domain, operand, packed), At: operand.At}
	case a.isScattered(n, k, vector):
		return a.pack(n.Domain, operand, Arrangement{order: packed.order, deliberate: true}.Covering(n.Domain))
	case !a.isWeights(operand.Node) && !a.mustCopy(n, k, vector):
		return operand
	case operand.Shape.HasBatch() || operand.At.Overlaps(n.Domain):
		want := a.ArrangementOf(operand.Node).withMinor(operand.At.IndexedBy(vector))
		return ir.Operand{Node: a.copyAs(operand.Node, want.Covering(operand.Shape)), At: operand.At}
	}
	return a.pack(n.Domain, operand, packed)
}

// isScattered reports whether many rows of a product read a long, narrow band of a matrix, as queries do one head's values.
// Where it lies, such a band crowds into few sets of the cache, and the processor cannot fetch it ahead.
func (a *arranger) isScattered(n *ir.Node, k, vector int) bool {
	const manyRows = 128
	x := n.Operand(k)
	if a.isWeights(x.Node) || x.Op == ir.Append || n.Maps[1-k].Uses(vector) || x.At.Overlaps(n.Domain) {
		return false
	}
	isBand := n.ResultMap().Uses(vector) && 2*n.Domain[vector].Size <= x.Shape[x.At.IndexedBy(vector)].Size
	summed := n.SummedAxes()
	if !isBand || len(summed) != 1 {
		return false
	}
	bandBytes := n.Domain[vector].Size * n.Domain[summed[0]].Size * x.Type.Size()
	return sharing(n, k) >= manyRows && bandBytes > a.machine.CacheShare/2
}

// packSources packs each tensor that some weights are decoded from, if it moves along the vector axis.
func (a *arranger) packSources(domain ir.Shape, x ir.Operand, packed Arrangement) *ir.Node {
	if x.Inline {
		args := make([]*ir.Node, len(x.Args))
		for k, arg := range x.Args {
			args[k] = a.packSources(domain, ir.Operand{Node: arg, At: x.At}, packed)
		}
		decoded := a.g.Like(x.Node, args...)
		a.arrangements[decoded] = packed.pushed(x.At)
		return decoded
	}
	source := x.Through(x.At, domain)
	if source.Op == ir.Const || source.Op == ir.Index || !source.At.Uses(packed.Minor()) {
		return x.Node
	}
	back, _ := x.At.Inverse(domain, x.Shape)
	source = a.pack(domain, source, packed)
	return a.g.View(source.Node, x.Shape, source.At.After(back, len(x.Shape)))
}

// pack copies an operand into an arrangement of the domain's axes.
func (a *arranger) pack(domain ir.Shape, operand ir.Operand, packed Arrangement) ir.Operand {
	used := operand.At.Used(len(domain))
	source, shape := operand.Node, domain.Pick(used)
	from := operand.At.After(ir.Embed(len(domain), used), len(used))
	if have := a.ArrangementOf(source); have.panel > 0 {
		if _, plain := from[have.Minor()].Plain(); !plain {
			source = a.withoutPanels(source)
		}
	}
	view := a.g.View(source, shape, from)
	if view != source {
		a.arrangements[view] = a.ArrangementOf(source).pulled(from)
	}
	at := ir.Select(len(domain), used...)
	want := packed.pushed(at)
	want.panel = packed.panel
	return ir.Operand{Node: a.copyAs(view, want), At: at}
}

// packing orders the axes of the domain that an operand uses: those of the result, the summed ones
// as the loops take them, and the vector axis, cut into panels that are each read from end to end.
func (a *arranger) packing(n *ir.Node, k, vector int, loops Arrangement) Arrangement {
	packed := Arrangement{order: n.Maps[k].Used(len(n.Domain))}
	for _, summed := range []bool{false, true} {
		for _, axis := range loops.order {
			if n.Maps[k].Uses(axis) && n.ResultMap().Uses(axis) != summed {
				packed = packed.withMinor(axis)
			}
		}
	}
	packed = packed.withMinor(vector)

	widest := a.machine.PanelWidth() + a.machine.Lanes() // a second panel of one vector would be slower than a wider tile
	if n.Domain[vector].Size > widest && isPlainIn(n.ResultMap(), vector) && (!n.Maps[1-k].Uses(vector) || a.waitsForTaps(n, k, vector)) {
		packed.panel = a.machine.PanelWidth()
	}
	return packed
}

// waitsForTaps reports whether a depthwise layer has so many channels and so few positions that it would wait for its weights.
// In panels they are read in order, and fetched ahead.
func (a *arranger) waitsForTaps(n *ir.Node, k, vector int) bool {
	const fewPositions = 256
	channels := n.Domain[vector].Size
	return !a.training && n.Type == ir.Float && a.fixed.Has(n.Args[k]) &&
		channels > 4*a.machine.PanelWidth() && n.Shape.Example().Len() <= fewPositions*channels
}

// alongSum transposes weights that a sum would read down long columns, a page of memory for each term,
// if they are read often enough to pay for it.
func (a *arranger) alongSum(n *ir.Node, operand ir.Operand) *ir.Node {
	const longRow, oftenEnough = 256, 256
	have := a.ArrangementOf(operand.Node)
	if isMatrix := !operand.Shape.HasBatch() && len(have.order) == 2; !isMatrix {
		return operand.Node
	}
	if reads := n.Domain.Len() / operand.Shape.Len(); operand.Shape[have.Minor()].Size < longRow || reads < oftenEnough {
		return operand.Node
	}
	if axis, plain := operand.At[have.order[0]].Plain(); !plain || n.ResultMap().Uses(axis) {
		return operand.Node
	}
	return a.copyAs(operand.Node, have.withMinor(have.order[0]))
}
