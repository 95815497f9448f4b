package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the operators that only rearrange or repeat elements.

func reshape(n *node) tensor {
	x := n.input(0)
	sizes := n.sizes(1, "the shape")
	for axis, size := range sizes {
		if size == term.Fixed(0) && !n.flag("allowzero") {
			sizes[axis] = x.size(x.axis(axis))
		}
	}
	if free := slices.Index(sizes, term.Fixed(-1)); free >= 0 {
		sizes[free] = x.remainder(x.shape(), slices.Delete(slices.Clone(sizes), free, free+1))
	}
	return x.reshape(sizes)
}

// remainder returns the size that -1 stands for. It cancels equal sizes first, since each product of two open ones is a further length.
func (t tensor) remainder(whole, others []term.Size) term.Size {
	others = slices.DeleteFunc(others, func(size term.Size) bool {
		i := slices.Index(whole, size)
		if i >= 0 && size.Size > 0 {
			whole = slices.Delete(whole, i, i+1)
		}
		return i >= 0 && size.Size > 0
	})
	size, ok := t.base.Builder().Quotient(t.product(whole...), t.product(others...))
	if !ok {
		panic(term.Refusal("no size fits the -1 of the shape"))
	}
	return size
}

func flatten(n *node) tensor {
	x := n.input(0)
	axis := n.int("axis", 1)
	if axis != x.rank() {
		axis = x.axis(axis)
	}
	return x.merge(axis, x.rank()).merge(0, axis)
}

func squeeze(n *node) tensor {
	x := n.input(0)
	axes := n.list("axes", 1)
	if len(axes) > 0 {
		return x.squeeze(resolveAxes(axes, x.rank())...)
	}
	for axis, size := range x.shape() {
		if size.Batched && size.IsUnit() {
			panic(term.Refusal("without axes it drops the batch when that is 1, and keeps it otherwise"))
		} else if size.IsUnit() {
			axes = append(axes, axis)
		}
	}
	return x.squeeze(axes...)
}

func unsqueeze(n *node) tensor {
	x := n.input(0)
	axes := n.list("axes", 1)
	return x.unsqueeze(resolveAxes(axes, x.rank()+len(axes))...)
}

func transpose(n *node) tensor {
	x := n.input(0)
	order := n.ints("perm")
	if order == nil {
		order = ir.AllAxes(x.rank())
		slices.Reverse(order)
	}
	if len(order) != x.rank() {
		panic(term.Refusef("perm is %v for the shape %s", order, x))
	}
	return x.transpose(resolveAxes(order, x.rank())...)
}

func expand(n *node) tensor { return n.input(0).expand(n.sizes(1, "the shape")) }

func tile(n *node) tensor {
	x := n.input(0)
	repeats := n.sizes(1, "the repeats")
	if len(repeats) != x.rank() {
		panic(term.Refusef("%d repeats do not suit the shape %s", len(repeats), x))
	}
	for axis, count := range repeats {
		x = x.unsqueeze(axis).expand(slices.Insert(x.shape(), axis, count)).merge(axis, axis+2)
	}
	return x
}

func depthToSpace(n *node) tensor {
	x := n.ranked(0, 4)
	block := term.Fixed(max(n.int("blocksize", 1), 1))
	channels := term.Fixed(x.length(1) / block.Size / block.Size)
	if n.text("mode", "DCR") == "DCR" {
		x = x.split(1, block, block, channels).transpose(0, 3, 4, 1, 5, 2)
	} else {
		x = x.split(1, channels, block, block).transpose(0, 1, 4, 2, 5, 3)
	}
	return x.merge(4, 6).merge(2, 4)
}

func spaceToDepth(n *node) tensor {
	x := n.ranked(0, 4)
	block := term.Fixed(max(n.int("blocksize", 1), 1))
	for axis := 3; axis >= 2; axis-- {
		x = x.split(axis, x.remainder([]term.Size{x.size(axis)}, []term.Size{block}), block)
	}
	return x.transpose(0, 3, 5, 1, 2, 4).merge(1, 4)
}
