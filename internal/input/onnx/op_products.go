package onnx

import (
	"math"
	"slices"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

func matMul(n *node) tensor { return matmul(n.input(0), n.input(1)) }

// matmul is NumPy's.
func matmul(a, b tensor) tensor {
	switch {
	case a.rank() == 0 || b.rank() == 0:
		panic(term.Refusal("it multiplies a scalar"))
	case b.rank() == 1:
		y := matmul(a, b.unsqueeze(1))
		return y.squeeze(y.rank() - 1)
	case a.rank() == 1:
		y := matmul(a.unsqueeze(0), b)
		return y.squeeze(y.rank() - 2)
	}
	rank := max(a.rank(), b.rank())
	a, b = a.raised(rank), b.raised(rank)
	rows := rank - 2
	columns := rank - 1
	stack := ir.AllAxes(rank - 2)
	if a.size(columns) != b.size(rows) {
		panic(term.Refusef("it multiplies %s by %s", a, b))
	}
	isMatrix := func(t tensor) bool { return len(t.long(stack...)) == 0 }
	switch {
	case a.isInteger(): // dense is for floats
	case b.isKnown() && isMatrix(b):
		f := a.ending(columns)
		return f.tensor(a.in(f).Dense(b.in(b.ordered(columns, rows))), a.kind)
	case a.isKnown() && isMatrix(a):
		swap := append(slices.Clone(stack), columns, rows)
		return matmul(b.transpose(swap...), a.transpose(swap...)).transpose(swap...)
	}
	a.checkAlong(columns)
	if !isMatrix(b) || b.batch().axis < rows {
		a = a.expand(append(b.shape()[:rows], term.Fixed(1), term.Fixed(1)))
	}
	f := a.ordered(append(a.long(stack...), rows, columns)...)
	f.batch = f.batch.join(b.batch())
	if isMatrix(b) {
		return f.tensor(a.typed(a.in(f)).MatMul(b.in(b.ordered(rows, columns))), a.kind)
	}
	b = b.expand(append(a.shape()[:rows], term.Fixed(1), term.Fixed(1)))
	return f.tensor(a.typed(a.in(f)).MatMul(b.in(f)), a.kind)
}

func gemm(n *node) tensor {
	a, b := n.ranked(0, 2), n.ranked(1, 2)
	if a.rank() > 2 || b.rank() > 2 {
		panic(term.Refusef("it takes matrices, not %s and %s", a, b))
	}
	if n.flag("transA") {
		a = a.transpose(1, 0)
	}
	if n.flag("transB") {
		b = b.transpose(1, 0)
	}
	alpha, beta := n.float("alpha", 1), n.float("beta", 1)
	if a.isInteger() && (alpha != math.Trunc(alpha) || beta != math.Trunc(beta)) {
		panic(term.Refusal("for integers, alpha and beta must be whole"))
	}
	y := matmul(a, b).by("*", alpha)
	if n.has(2) && beta != 0 {
		return y.apply("+", n.input(2).by("*", beta))
	}
	return y
}

// labelled is an operand of Einsum, with a label for each axis. The axes of an ellipsis have the labels 0 and down, from its end.
type labelled struct {
	tensor
	labels []rune
}

func einsum(n *node) tensor {
	left, right, explicit := strings.Cut(strings.ReplaceAll(n.text("equation", ""), " ", ""), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(n.inputs) {
		panic(term.Refusef("the equation has %d operands, and the node %d", len(terms), len(n.inputs)))
	}
	operands := make([]labelled, len(terms))
	counts := map[rune]int{}
	dots := 0
	for i, text := range terms {
		x := n.input(i)
		hidden := x.rank() - len(strings.Replace(text, "...", "", 1))
		if hidden < 0 || hidden > 0 && !strings.Contains(text, "...") {
			panic(term.Refusef("%q does not suit the shape %s", text, x))
		}
		operands[i] = labelled{x, labelsOf(text, hidden)}
		dots = max(dots, hidden)
		for _, label := range operands[i].labels {
			counts[label]++
		}
	}
	result := labelsOf(right, dots)
	if !explicit {
		result = labelsOf("...", dots)
		for label := 'A'; label <= 'z'; label++ {
			if counts[label] == 1 {
				result = append(result, label)
			}
		}
	}
	total := operands[0].diagonal()
	for i, x := range operands[1:] {
		needed := slices.Clone(result)
		for _, later := range operands[i+2:] {
			needed = append(needed, later.labels...)
		}
		total = contract(total, x.diagonal(), needed)
	}
	total = total.summedTo(result)
	if len(total.labels) != len(result) {
		panic(term.Refusef("the result %q does not follow from the operands", right))
	}
	return total.arrange(result)
}

func labelsOf(text string, hidden int) []rune {
	before, after, found := strings.Cut(text, "...")
	labels := []rune(before)
	for i := 1 - hidden; found && i <= 0; i++ {
		labels = append(labels, rune(i))
	}
	return append(labels, []rune(after)...)
}

// diagonal keeps one axis of each label.
func (x labelled) diagonal() labelled {
	for axis, label := range x.labels {
		if first := slices.Index(x.labels, label); first < axis {
			y := x.positions(first).apply("==", x.positions(axis)).where(x.tensor, x.scalar(0)).reduce("sum", axis).squeeze(axis)
			return labelled{y, slices.Delete(slices.Clone(x.labels), axis, axis+1)}.diagonal()
		}
	}
	return x
}

// summedTo adds up the axes whose labels are not needed.
func (x labelled) summedTo(needed []rune) labelled {
	var axes []int
	var kept []rune
	for axis, label := range x.labels {
		if slices.Contains(needed, label) {
			kept = append(kept, label)
		} else {
			axes = append(axes, axis)
		}
	}
	return labelled{x.reduce("sum", axes...).squeeze(axes...), kept}
}

func (x labelled) arrange(labels []rune) tensor {
	order := make([]int, len(labels))
	for k, label := range labels {
		order[k] = slices.Index(x.labels, label)
	}
	return x.transpose(order...)
}

// contract multiplies two operands as stacks of matrices.
func contract(a, b labelled, needed []rune) labelled {
	a, b = a.summedTo(slices.Concat(needed, b.labels)), b.summedTo(slices.Concat(needed, a.labels))
	var stack, rows, summed, columns []rune
	for _, label := range a.labels {
		switch {
		case !slices.Contains(b.labels, label):
			rows = append(rows, label)
		case slices.Contains(needed, label):
			stack = append(stack, label)
		default:
			summed = append(summed, label)
		}
	}
	columns = slices.DeleteFunc(slices.Clone(b.labels), func(label rune) bool { return slices.Contains(a.labels, label) })
	x := a.arrange(slices.Concat(stack, rows, summed))
	y := b.arrange(slices.Concat(stack, summed, columns))
	s := len(stack)
	sizes := slices.Concat(x.shape()[s:s+len(rows)], y.shape()[s+len(summed):])
	z := matmul(x.merge(s+len(rows), x.rank()).merge(s, s+len(rows)), y.merge(s+len(summed), y.rank()).merge(s, s+len(summed)))
	return labelled{z.reshape(append(z.shape()[:s], sizes...)), slices.Concat(stack, rows, columns)}
}
