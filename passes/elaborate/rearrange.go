package elaborate

import (
	"slices"

	"github.com/netc/netc/ir"
)

// This file holds the builtins that change a tensor's shape.

// nodeAxes turns axes of one example into axes of the node.
func (t tensor) nodeAxes(axes []int) []int {
	shifted := make([]int, len(axes))
	for i, axis := range axes {
		shifted[i] = axis + t.lead()
	}
	return shifted
}

func (p *pass) reduce(op ir.Op, x tensor, along value, keep, batch boolean) tensor {
	x = p.real(x)
	dims := x.dims()
	axes := p.axesOf(along, dims)
	reduced := x.nodeAxes(axes)
	if batch {
		if !x.Shape.HasBatch() {
			panic(failf("this tensor is the same for every example, so it has no statistics over the batch"))
		}
		reduced = append(reduced, 0)
	}
	if len(reduced) == 0 {
		return x
	}
	result := p.g.ReduceAxes(op, x.Node, reduced...)
	if keep {
		kept := ir.AxesExcept(len(dims), axes...)
		for _, axis := range axes {
			dims[axis] = ir.Dim{Size: 1}
		}
		result = p.view(result, dims, ir.Select(len(dims), kept...))
	}
	return tensor{Node: result}
}

func (p *pass) isMax(x tensor, along value) tensor {
	x = p.real(x)
	return tensor{Node: p.g.IsFirstMax(p.g.ReduceAxes(ir.ReduceMax, x.Node, x.nodeAxes(p.axesOf(along, x.dims()))...))}
}

func (p *pass) transpose(x tensor, given value) tensor {
	order, rank := p.axesOf(given, x.dims()), x.rank()
	if order == nil && rank < 2 {
		panic(failf("%s does not have two axes to swap", x))
	}
	if order == nil {
		order = append(ir.AxesExcept(rank-2), rank-1, rank-2)
	}
	if len(order) != rank {
		panic(failf("the order %s does not list each axis of %s", numbers(order), sizesOf(x.Shape)))
	}
	return x.rearranged(p.g.Transpose(x.Node, append(ir.AxesExcept(x.lead()), x.nodeAxes(order)...)...))
}

func (p *pass) broadcast(x tensor, shape value) tensor {
	dims := each(p.elaborator, shape, "a size", asDim)
	if !stretches(x.dims(), dims) {
		panic(failf("the shape %s does not stretch to %s", sizesOf(x.Shape), sizesOf(dims)))
	}
	return x.rearranged(p.expand(x.Node, shapeOf(x.Shape.HasBatch(), dims)))
}

func (p *pass) slice(x tensor, along, start, stop, step value) tensor {
	axis := axisOf(along, x.dims())
	return x.rearranged(p.sliced(x.Node, axis, p.sliceOf(start, stop, step, x.dims()[axis])))
}

func (p *pass) concat(items list, along value) tensor {
	if len(items) == 0 {
		panic(failf("there is nothing to join"))
	}
	p.spendOn(len(items), partSteps)
	parts := make([]*ir.Node, len(items))
	for i, item := range items {
		if parts[i] = p.real(p.asTensor(item, "a part")).Node; len(parts[i].Shape.Example()) == 0 {
			parts[i] = p.reshaped(parts[i], ir.Dims(1))
		}
	}
	joined := tensor{Node: parts[0]}.dims()
	axis := axisOf(along, joined)
	for _, part := range parts[1:] {
		dims := part.Shape.Example()
		if len(dims) != len(joined) || !dims.With(axis, 1).Equal(joined.With(axis, 1)) {
			panic(failf("the shapes %s and %s must agree in every axis but %d", sizesOf(parts[0].Shape), sizesOf(dims), axis))
		}
		if joined[axis].Varies() && dims[axis].Varies() {
			panic(failf("only one part may have a run-time length along axis %d", axis))
		}
		joined[axis], _ = addDims(joined[axis], dims[axis])
	}
	checkSizes(joined)
	return tensor{Node: p.joined(axis, parts...)}
}

func (p *pass) extend(x tensor, ahead, behind value, fill number) tensor {
	before, after := each(p.elaborator, ahead, "a margin", asInt), each(p.elaborator, behind, "a margin", asInt)
	if len(before) != len(after) || len(before) > x.rank() {
		panic(failf("the margins %s and %s do not suit %s", ahead, behind, x))
	}
	node, dims := p.real(x).Node, x.dims()
	first := len(dims) - len(before)
	for i := range before {
		start := max(-before[i], 0)
		node = p.sliced(node, first+i, run(start, dims[first+i].Plus(min(after[i], 0)-start)))
		dims[first+i] = dims[first+i].Plus(before[i] + after[i])
		before[i], after[i] = max(before[i], 0), max(after[i], 0)
	}
	untouched := make([]int, len(shapeOf(x.Shape.HasBatch(), dims))-len(before))
	return tensor{Node: p.g.Pad(node, slices.Concat(untouched, before), slices.Concat(untouched, after), float64(fill))}
}

func (p *pass) oneHot(x tensor, along value) tensor {
	if x.classes == 0 {
		panic(mismatch(x, "x", "declared with class(COUNT) or byte"))
	}
	classes := ir.Dim{Size: x.classes}
	axis := axisOf(along, append(x.dims(), classes))
	dims := slices.Insert(x.dims(), axis, classes)
	class := p.view(x.Node, dims, ir.Select(len(dims), ir.AxesExcept(len(dims), axis)...))
	position := p.g.Index(class.Shape, ir.Select(len(class.Shape), x.lead()+axis)[0])
	return tensor{Node: p.g.Apply(ir.Equal, position, class)}
}
