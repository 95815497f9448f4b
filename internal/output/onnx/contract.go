package onnx

import (
	"slices"

	"github.com/netc/netc/ir"
)

// contract translates a contraction as a convolution if it is one, and else as a matrix product.
func (t *translator) contract(n *ir.Node) tensor {
	summed := without(nonUnit(n.Domain), n.ResultMap().Used(len(n.Domain)))
	for k := range 2 {
		if c, ok := asConvolution(n, n.Operand(k), n.Operand(1-k), summed); ok {
			return t.convolve(c)
		}
	}
	x, y := t.operand(n.Operand(0), n.Domain), t.operand(n.Operand(1), n.Domain)
	return t.place(t.product(x, y, summed), n.Shape, n.ResultMap(), 0)
}

func (t *translator) operand(x ir.Operand, domain ir.Shape) tensor {
	return t.view(t.tensor(x.Node), domain, x.At)
}

// product returns the sum of x·y along some axes.
func (b *builder) product(x, y tensor, summed []int) tensor {
	if len(summed) == 0 {
		return b.apply(ir.Mul, x, y)
	}
	if y.shape.Pick(y.order).HasBatch() && !x.shape.Pick(x.order).HasBatch() {
		x, y = y, x // engines expect weights on the right
	}
	stack := filter(without(x.order, summed), y.has)
	rows := without(x.order, slices.Concat(stack, summed))
	columns := without(y.order, slices.Concat(stack, summed))
	inner := slices.Concat(without(y.order, slices.Concat(stack, columns)), without(summed, y.order))

	leading := append(singly(stack), rows)
	if len(stack) == 0 && len(rows) > 1 {
		leading = singly(rows)
	}
	left := b.arrange(x, append(leading, inner)...)
	dims := b.volumes(x.shape, append(leading, columns)...)
	result := tensor{shape: x.shape, order: slices.Concat(stack, rows, columns)}
	switch {
	case len(leading) > 1:
		result.value = b.node("MatMul", dims, of(left, b.arrange(y, append(singly(stack), inner, columns)...)))
	case slices.Equal(y.order, slices.Concat(columns, inner)):
		result.value = b.node("Gemm", dims, of(left, b.arrange(y, columns, inner)), intAttribute("transB", 1))
	default:
		result.value = b.node("Gemm", dims, of(left, b.arrange(y, inner, columns)))
	}
	return result
}

// convolution sorts the axes of a contraction's domain by the parts that they play in Conv or ConvTranspose.
type convolution struct {
	*ir.Node
	input, filters                   ir.Operand
	examples, groups, outs, channels []int
	windows                          []window
	isTransposed                     bool // the windows slide over the result
}

// asConvolution recognises a contraction that slides windows over its input or its result, or is a convolution of one tap.
func asConvolution(n *ir.Node, input, filters ir.Operand, summed []int) (c convolution, ok bool) {
	c = convolution{Node: n, input: input, filters: filters}
	var positions []int
	leading := -1 // how many positions come before the result's channels
	for _, at := range n.ResultMap() {
		for _, axis := range newRun(at, n.Domain).axes {
			switch inInput, inFilters := input.At.Uses(axis), filters.At.Uses(axis); {
			case inInput && inFilters:
				c.groups = append(c.groups, axis)
			case inFilters:
				c.outs = append(c.outs, axis)
			case inInput:
				positions = append(positions, axis)
			}
			if leading < 0 && filters.At.Uses(axis) {
				leading = len(positions)
			}
		}
	}
	if slices.ContainsFunc(n.Domain.Pick(slices.Concat(c.groups, c.outs, summed)), func(d ir.Dim) bool { return d.Symbol != ir.Static }) {
		return c, false
	}

	c.windows = findWindows(ir.Operand{Node: n, At: n.ResultMap()}, n.Domain, positions, c.outs)
	c.isTransposed = slices.ContainsFunc(c.windows, window.hasTaps)
	if !c.isTransposed {
		c.windows = findWindows(input, n.Domain, positions, summed)
	}
	if first := slices.IndexFunc(c.windows, window.hasTaps); first >= 0 && (leading < 0 || first < leading) {
		leading = first
	} else if leading < 0 || leading == len(positions) || first < 0 && len(summed) == 0 {
		return c, false
	}
	c.examples, c.windows = positions[:leading], c.windows[leading:]
	taps := slices.Concat(tapsOf(c.windows)...)
	c.outs, c.channels = without(c.outs, taps), without(summed, taps)
	return c, true
}

func (t *translator) convolve(c convolution) tensor {
	ins := slices.Concat(c.groups, c.channels)
	outs := slices.Concat(c.groups, c.outs)
	positions := positionsOf(c.windows)
	filters := t.operand(c.filters, c.Domain)
	apply := func(op string, input tensor, result ir.Shape, filterGroups ...[]int) tensor {
		inputs := of(
			t.arrange(input, append([][]int{c.examples, ins}, singly(positions)...)...),
			t.arrange(filters, append(filterGroups, tapsOf(c.windows)...)...))
		dims := t.volumes(result, append([][]int{c.examples, outs}, singly(positions)...)...)
		attributes := append(windowAttributes(c.windows), intAttribute("group", c.Domain.Pick(c.groups).Len()))
		return tensor{t.node(op, dims, inputs, attributes...), result, slices.Concat(c.examples, outs, positions)}
	}
	if !c.isTransposed {
		input := t.slide(conv, c.input, c.Domain, c.windows)
		result := apply(conv.name, input, counted(c.Domain, c.windows), outs, c.channels)
		return t.place(t.crop(result, c.Domain), c.Shape, c.ResultMap(), 0)
	}
	domain, at := slices.Clone(c.Domain), c.ResultMap().Clone()
	for _, w := range c.windows {
		w.flatten(domain, at, c.Domain[w.position].Plus(-1).Times(w.stride).Plus(w.span()))
	}
	return t.place(apply("ConvTranspose", t.operand(c.input, c.Domain), domain, ins, c.outs), c.Shape, at, 0)
}
