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
	sizes := x.sizes()
	axes := p.axesOf(along, sizes)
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
		kept := ir.AxesExcept(len(sizes), axes...)
		for _, axis := range axes {
			sizes[axis] = 1
		}
		result = p.view(result, sizes, ir.Select(len(sizes), kept...))
	}
	return tensor{Node: result}
}

func (p *pass) isMax(x tensor, along value) tensor {
	x = p.real(x)
	return tensor{Node: p.g.IsFirstMax(p.g.ReduceAxes(ir.ReduceMax, x.Node, x.nodeAxes(p.axesOf(along, x.sizes()))...))}
}

func (p *pass) reshape(x tensor, shape value) tensor {
	asked := each(p.elaborator, shape, "a size", asInt)
	sizes, count := slices.Clone(asked), volume(x.sizes())
	if free := slices.Index(sizes, -1); free >= 0 && volume(sizes) < 0 {
		sizes[free] = int(count / -volume(sizes))
	}
	if volume(sizes) != count {
		panic(failf("the %s elements of %s do not fill %s", number(count), x.Shape.Example(), numbers(asked)))
	}
	return x.rearranged(p.reshaped(x.Node, sizes...))
}

func (p *pass) transpose(x tensor, given value) tensor {
	order, rank := p.axesOf(given, x.sizes()), x.rank()
	if order == nil && rank < 2 {
		panic(failf("%s does not have two axes to swap", x))
	}
	if order == nil {
		order = append(ir.AxesExcept(rank-2), rank-1, rank-2)
	}
	if len(order) != rank {
		panic(failf("the order %s does not list each axis of %s", numbers(order), x.Shape.Example()))
	}
	return x.rearranged(p.g.Transpose(x.Node, append(ir.AxesExcept(x.lead()), x.nodeAxes(order)...)...))
}

func (p *pass) broadcast(x tensor, shape value) tensor {
	sizes := each(p.elaborator, shape, "a size", asSize)
	if !stretches(x.sizes(), sizes) {
		panic(failf("the shape %s does not stretch to %s", x.Shape.Example(), numbers(sizes)))
	}
	return x.rearranged(p.expand(x.Node, shapeOf(x.Shape.HasBatch(), sizes...)))
}

func (p *pass) slice(x tensor, along, start, stop, step value) tensor {
	sizes := x.sizes()
	axis := axisOf(along, sizes)
	return x.rearranged(p.sliced(x.Node, axis, sliceOf(start, stop, step, sizes[axis])))
}

// sliced is ir.Graph.Slice for an axis of one example.
func (p *pass) sliced(x *ir.Node, axis int, s selection) *ir.Node {
	checkSizes(x.Shape.Example().With(axis, s.count).Sizes())
	return p.g.Slice(x, tensor{Node: x}.lead()+axis, s.start, s.count, s.step)
}

func (p *pass) concat(items list, along value) tensor {
	if len(items) == 0 {
		panic(failf("there is nothing to join"))
	}
	parts := make([]*ir.Node, len(items))
	for i, item := range items {
		if parts[i] = p.real(p.asTensor(item, "a part")).Node; len(parts[i].Shape.Example()) == 0 {
			parts[i] = p.reshaped(parts[i], 1)
		}
	}
	first := parts[0].Shape.Example()
	axis, length := axisOf(along, first.Sizes()), 0
	for _, part := range parts {
		shape := part.Shape.Example()
		if len(shape) != len(first) || !shape.With(axis, first[axis].Size).Equal(first) {
			panic(failf("the shapes %s and %s must agree in every axis but %d", first, shape, axis))
		}
		length += shape[axis].Size
	}
	checkSizes(first.With(axis, length).Sizes())
	return tensor{Node: p.joined(axis, parts...)}
}

func (p *pass) extend(x tensor, ahead, behind value, fill number) tensor {
	before, after := each(p.elaborator, ahead, "a margin", asInt), each(p.elaborator, behind, "a margin", asInt)
	if len(before) != len(after) || len(before) > x.rank() {
		panic(failf("the margins %s and %s do not suit %s", ahead, behind, x))
	}
	node, sizes := p.real(x).Node, x.sizes()
	first := len(sizes) - len(before)
	for i := range before {
		start := max(-before[i], 0)
		node = p.sliced(node, first+i, selection{start: start, count: sizes[first+i] - start + min(after[i], 0), step: 1})
		sizes[first+i] += before[i] + after[i]
		before[i], after[i] = max(before[i], 0), max(after[i], 0)
	}
	untouched := make([]int, len(shapeOf(x.Shape.HasBatch(), sizes...))-len(before))
	return tensor{Node: p.g.Pad(node, slices.Concat(untouched, before), slices.Concat(untouched, after), float64(fill))}
}

func (p *pass) oneHot(x tensor, along value) tensor {
	if x.classes == 0 {
		panic(mismatch(x, "x", "declared with class(COUNT)"))
	}
	axis := axisOf(along, append(x.sizes(), x.classes))
	sizes := slices.Insert(x.sizes(), axis, x.classes)
	class := p.view(x.Node, sizes, ir.Select(len(sizes), ir.AxesExcept(len(sizes), axis)...))
	position := p.g.Index(class.Shape, ir.Select(len(class.Shape), x.lead()+axis)[0])
	return tensor{Node: p.g.Apply(ir.Equal, position, class)}
}
