package onnx

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
)

// place puts each x[i] at m(i) in a tensor that is fill elsewhere, and adds the elements that meet.
// m must use every axis that x has.
func (b *builder) place(x tensor, shape ir.Shape, m ir.Map, fill float64) tensor {
	domain := x.shape
	order := nonUnit(shape)
	runs := each(m, func(at ir.Affine) run { return newRun(at, domain) })
	if !slices.ContainsFunc(order, func(axis int) bool { return !slices.ContainsFunc(runs[axis].axes, x.has) }) {
		depth := func(axis int) int { return slices.Index(x.order, runs[axis].axes[len(runs[axis].axes)-1]) }
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(depth(i), depth(j)) })
	}
	groups := each(order, func(axis int) []int { return runs[axis].axes })
	if !slices.ContainsFunc(order, func(axis int) bool { return !runs[axis].fills(shape[axis]) }) {
		return tensor{b.reorder(x, slices.Concat(groups...)).value, shape, order}
	}

	v := b.arrange(x, groups...)
	pads := make([]size, 2*len(order))
	for place, axis := range order {
		if r := runs[axis]; r.isContiguous() {
			pads[place] = size{factor: r.start}
			pads[len(order)+place] = b.difference(shape[axis], r.count.Plus(r.start))
			continue
		}
		line := slices.Repeat([]size{one}, len(order))
		line[place] = v.dims[place]
		indices := b.reshape(b.arrange(b.index(domain, m[axis]), groups[place]), line)
		indices = b.node("Expand", v.dims, of(indices, b.vector(v.dims...)))
		v = b.scatterElements(v, indices, place, shape[axis], fill, m[axis:axis+1].Overlaps(domain))
	}
	if slices.ContainsFunc(pads, func(s size) bool { return s != size{} }) {
		v = b.node("Pad", b.sizes(shape.Pick(order)), of(v, b.vector(pads...), b.scalar(v.kind, fill)))
	}
	return tensor{v, shape, order}
}

func (b *builder) scatterElements(x, indices *value, place int, length ir.Dim, fill float64, adds bool) *value {
	dims := with(x.dims, place, b.size(length))
	reduction := "none"
	if adds {
		reduction = "add"
	}
	inputs := of(b.filled(x.kind, dims, fill), indices, x)
	return b.node("ScatterElements", dims, inputs, intAttribute("axis", place), stringAttribute("reduction", reduction))
}

// scatter is ir.Scatter.
func (b *builder) scatter(x, indices tensor, axis int, shape ir.Shape, m ir.Map) tensor {
	kept := m.Used(len(x.shape))
	groups := append(singly(kept), without(nonUnit(x.shape), kept))
	sums := b.scatterElements(b.arrange(x, groups...), b.arrange(indices, groups...), len(kept), shape[axis], 0, true)
	domain, m := extended(x.shape, m, axis, shape[axis])
	return b.place(tensor{sums, domain, m.Used(len(domain))}, shape, m, 0)
}

// part is a tensor and where it goes.
type part struct {
	tensor
	at ir.Map
}

// assemble is ir.Place.
func (b *builder) assemble(parts []part, shape ir.Shape, fill float64) tensor {
	if len(parts) == 1 {
		return b.place(parts[0].tensor, shape, parts[0].at, fill)
	}
	for _, axis := range nonUnit(shape) {
		if slabs, starts := cut(parts, axis); len(slabs) > 1 {
			return b.concat(slabs, starts, axis, shape, fill)
		}
	}
	first := parts[0]
	covered := b.place(b.splat(ir.Bool, first.shape, 1), shape, first.at, 0)
	return b.apply(ir.Where, covered, b.assemble(parts[:1], shape, fill), b.assemble(parts[1:], shape, fill))
}

// cut groups parts into as many slabs along an axis as it can without cutting one, and says where each slab starts.
func cut(parts []part, axis int) (slabs [][]part, starts []int) {
	low := func(p part) int {
		low, _ := p.at[axis].Range(p.shape)
		return low
	}
	reached := -1
	for _, p := range slices.SortedFunc(slices.Values(parts), func(p, q part) int { return cmp.Compare(low(p), low(q)) }) {
		if low(p) > reached {
			slabs, starts = append(slabs, nil), append(starts, low(p))
		}
		_, high := p.at[axis].Range(p.shape)
		slabs[len(slabs)-1] = append(slabs[len(slabs)-1], p)
		reached = max(reached, high)
	}
	starts[0] = 0
	return slabs, starts
}

func (b *builder) concat(slabs [][]part, starts []int, axis int, shape ir.Shape, fill float64) tensor {
	order := nonUnit(shape)
	inputs := make([]*value, len(slabs))
	for k, parts := range slabs {
		thickness := shape[axis].Plus(-starts[k])
		if k+1 < len(slabs) {
			thickness = ir.Dim{Size: starts[k+1] - starts[k]}
		}
		slab := b.assemble(each(parts, func(p part) part {
			p.at = p.at.Clone()
			p.at[axis].Offset -= starts[k]
			return p
		}), with(shape, axis, thickness), fill)
		if k == 0 && len(slab.order) == len(order) {
			order = slab.order
		}
		inputs[k] = b.arrange(slab, singly(order)...)
	}
	joined := b.node("Concat", b.sizes(shape.Pick(order)), inputs, intAttribute("axis", slices.Index(order, axis)))
	return tensor{joined, shape, order}
}
