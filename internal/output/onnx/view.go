package onnx

import (
	"cmp"
	"slices"

	"github.com/netc/netc/ir"
)

// run describes the indices that an affine function gives on a domain.
type run struct {
	axes []int // of the domain, longest step first

	// If isEven, the indices are count that ascend from start, step apart.
	isEven      bool
	start, step int
	count       ir.Dim
}

func newRun(at ir.Affine, domain ir.Shape) run {
	r := run{axes: at.Axes(), isEven: true, start: at.Offset, step: 1}
	slices.SortStableFunc(r.axes, func(i, j int) int { return cmp.Compare(at.Steps[j], at.Steps[i]) })
	for k, axis := range r.axes {
		isNested := k == 0 || domain[axis].Symbol == ir.Static && r.step == at.Steps[axis]*domain[axis].Size
		r.step = at.Steps[axis]
		r.isEven = r.isEven && isNested && r.step > 0
	}
	if r.isEven {
		r.count = domain.Pick(r.axes).Count()
	}
	return r
}

func (r run) isContiguous() bool { return r.isEven && r.step == 1 }

// fills reports whether the run is all of an axis, in order.
func (r run) fills(d ir.Dim) bool { return r.isContiguous() && r.start == 0 && r.count == d }

// view returns x[m(i)] for each point i of a domain.
func (b *builder) view(x tensor, domain ir.Shape, m ir.Map) tensor {
	result := tensor{value: x.value, shape: domain}
	var layout []int
	for _, axis := range x.order {
		r := newRun(m[axis], domain)
		result.order = append(result.order, r.axes...)
		if r.fills(x.shape[axis]) {
			continue
		}
		if layout == nil {
			layout = b.layout(x)
			result.value = b.spread(x, layout)
		}
		place := slices.Index(layout, axis)
		dims := with(result.dims, place, b.volume(domain.Pick(r.axes)))
		if r.isEven {
			end := b.vector(b.size(r.count.Times(r.step).Plus(r.start)))
			result.value = b.node("Slice", dims, of(result.value, b.integers(r.start), end, b.integers(place), b.integers(r.step)))
		} else {
			indices := b.arrange(b.index(domain, m[axis]), r.axes)
			result.value = b.node("Gather", dims, of(result.value, indices), intAttribute("axis", place))
		}
	}
	return result
}

// extended returns a domain with a further, last axis, and a map that takes its index along axis from that.
func extended(domain ir.Shape, m ir.Map, axis int, length ir.Dim) (ir.Shape, ir.Map) {
	rank := len(domain)
	domain = append(slices.Clone(domain), length)
	m = m.After(ir.Select(rank+1, ir.AllAxes(rank)...), rank+1)
	m[axis].Steps[rank] = 1
	return domain, m.Within(domain)
}

// gather is ir.Gather.
func (b *builder) gather(x, indices tensor, axis int, m ir.Map) tensor {
	shape := indices.shape
	chosen := len(indices.shape)
	domain, m := extended(shape, m, axis, x.shape[axis])
	x = b.view(x, domain, m)
	place := slices.Index(x.order, chosen)
	others := without(x.order, []int{chosen})
	if place < 0 {
		return tensor{x.value, shape, x.order}
	}
	if !slices.ContainsFunc(others, indices.has) {
		order := slices.Concat(others[:place], indices.order, others[place:])
		inputs := of(b.spread(x, x.order), b.spread(indices, indices.order))
		return tensor{b.node("Gather", b.sizes(shape.Pick(order)), inputs, intAttribute("axis", place)), shape, order}
	}
	groups := slices.Insert(singly(others), place, without(indices.order, others))
	inputs := of(b.spread(x, x.order), b.arrange(indices, groups...))
	return tensor{b.node("GatherElements", inputs[1].dims, inputs, intAttribute("axis", place)), shape, slices.Concat(groups...)}
}
