package ir

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// This file defines the primitives. It takes tensors a block at a time, so that the steps of a formula need no memory.

const blockSize = 2048

// block is the elements of a tensor from start up to end.
type block struct{ start, end int }

func blocks(length, size int) iter.Seq[block] {
	return func(yield func(block) bool) {
		for start := 0; start < length; start += size {
			if !yield(block{start, min(start+size, length)}) {
				return
			}
		}
	}
}

// source gives any block of a tensor. The result is valid until the next call.
type source[T any] func(block) []T

// buffered returns the source of a tensor whose blocks a function fills in.
func buffered[T any](shape Shape, fill func(b block, result []T)) source[T] {
	buffer := make([]T, min(shape.Len(), blockSize))
	return func(b block) []T {
		result := buffer[:b.end-b.start]
		fill(b, result)
		return result
	}
}

func (in *Interpreter) source(n *Node) source[float64] {
	if _, isKnown := in.values[n]; !isKnown && in.effort(n) > 0 {
		return buffered(in.concrete(n.Shape), in.formula(n))
	}
	elements := in.elements(n)
	return func(b block) []float64 { return elements[b.start:b.end] }
}

func (in *Interpreter) evaluate(n *Node) []float64 {
	switch {
	case n.Op == Read && in.singles[n.Var] == nil:
		return in.read(n.Var)
	case n.Op == Previous:
		return in.solve(n)
	case n.Op == Append:
		return in.appended(n)
	case n.Op.IsRoutine():
		return in.ranked(n)
	case n.Op == Trim:
		return in.trimmed(n)
	case n.Op == StopGradient, n.Op == WithGradient:
		return in.elements(n.Args[0])
	case n.Op == Pack:
		return in.words(n)
	case n.Op == Contract && n.Args[0].Type != Float:
		return in.contractWords(n)
	case n.Op == Contract:
		return in.contract(n, in.elements(n.Args[0]), in.elements(n.Args[1]))
	case n.Op == Place, n.Op.IsReduction():
		return in.collect(n)
	}
	fill := in.formula(n)
	result := make([]float64, in.concrete(n.Shape).Len())
	for b := range blocks(len(result), blockSize) {
		fill(b, result[b.start:b.end])
	}
	return result
}

// appended evaluates an Append. The value of its cache is that before the call.
func (in *Interpreter) appended(n *Node) (result []float64) {
	past, piece := n.Type.convertAll(in.variables[n.Var], n.Type.pack), in.elements(n.Args[0])
	rows := in.concrete(n.Shape[:n.Axis]).Len()
	old, fresh := len(past)/rows, len(piece)/rows
	for row := range rows {
		result = append(result, past[row*old:][:old]...)
		result = append(result, piece[row*fresh:][:fresh]...)
	}
	return result
}

// formula returns what fills in a block of a node whose points are its own elements.
func (in *Interpreter) formula(n *Node) func(b block, result []float64) {
	switch n.Op {
	case Read:
		singles := in.singles[n.Var]
		return func(b block, result []float64) {
			for i, x := range singles[b.start:b.end] {
				result[i] = float64(x)
			}
		}
	case Const:
		value := n.Type.pack(n.Value)
		return func(_ block, result []float64) {
			for i := range result {
				result[i] = value
			}
		}
	case Index:
		indices := n.Maps[0][0].source(in.concrete(n.Shape))
		return func(b block, result []float64) {
			for i, index := range indices(b) {
				result[i] = float64(int32(index))
			}
		}
	case View, Gather:
		tensor, offsets := in.elements(n.Args[0]), in.offsets(n, 0)
		if n.Args[0].Op.IsElementwise() {
			in.values[n.Args[0]] = tensor // or it would all be made again for each slice
		}
		return func(b block, result []float64) {
			for i, at := range offsets(b) {
				result[i] = tensor[at]
			}
		}
	}
	sources, args := make([]source[float64], len(n.Args)), make([][]float64, len(n.Args))
	for k, arg := range n.Args {
		sources[k] = in.source(arg)
	}
	return func(b block, result []float64) {
		for k := range args {
			args[k] = sources[k](b)
		}
		elementwise(n, args, result)
	}
}

// arithmetic is most of the elementwise work of a net, and so is done a block at a time.
var arithmetic = map[Op]func(result, x, y []float64) []float64{
	Add: floats.AddTo, Sub: floats.SubTo, Mul: floats.MulTo, Div: floats.DivTo,
}

func elementwise(n *Node, args [][]float64, result []float64) {
	from := n.Args[len(args)-1].Type
	switch {
	case from == Float && arithmetic[n.Op] != nil:
		arithmetic[n.Op](result, args[0], args[1])
	case from == Float && len(args) == 2 && n.Op != Quantise, n.Op == Nibbles:
		apply := binaryFloat[n.Op]
		for i := range result {
			result[i] = apply(args[0][i], args[1][i])
		}
	case n.Op == Where:
		for i, condition := range args[0] {
			result[i] = args[2][i]
			if condition != 0 {
				result[i] = args[1][i]
			}
		}
	default:
		scalars := make([]float64, len(args))
		for i := range result {
			for k := range args {
				scalars[k] = args[k][i]
			}
			result[i] = n.Op.onElements(n.Type, from, scalars...)
		}
	}
}

// collect evaluates a node whose points are the elements of its arguments, each of which goes to some place in the result.
func (in *Interpreter) collect(n *Node) []float64 {
	parts, offsets := make([]source[float64], len(n.Maps)), make([]source[int], len(n.Maps))
	for k := range n.Maps {
		parts[k] = in.source(n.Args[k])
		offsets[k] = in.offsets(n, k)
	}
	start, combine := combination(n)
	result := slices.Repeat([]float64{start}, in.concrete(n.Shape).Len())
	for k := range parts {
		for b := range blocks(in.concrete(n.Points(k)).Len(), blockSize) {
			terms := parts[k](b)
			for i, at := range offsets[k](b) {
				result[at] = combine(result[at], terms[i])
			}
		}
	}
	return result
}

// combination returns what each element of a Place or a reduction starts as, and how it takes in a term.
func combination(n *Node) (start float64, combine func(result, term float64) float64) {
	t := n.Type
	switch {
	case n.Op == Place:
		return t.pack(n.Value), func(_, term float64) float64 { return term }
	case n.Op == ReduceMax && t.IsInteger():
		return t.packInteger(t.Least()), func(x, y float64) float64 { return Max.onElements(t, t, x, y) }
	case n.Op == ReduceMax:
		return math.Inf(-1), binaryFloat[Max]
	case t.IsInteger():
		return t.packInteger(0), func(x, y float64) float64 { return Add.onElements(t, t, x, y) }
	}
	return 0, binaryFloat[Add]
}

// offset returns where n's k'th map leads in its row-major target.
func (in *Interpreter) offset(n *Node, k int) Affine {
	return Affine{Steps: in.concrete(n.Target(k)).Strides()}.After(n.Maps[k], len(n.Points(k)))
}

// offsets returns where each point of n's k'th map leads, with any index that it looks up.
func (in *Interpreter) offsets(n *Node, k int) source[int] {
	offsets := in.offset(n, k).source(in.concrete(n.Points(k)))
	if n.Op != Gather && n.Op != Scatter {
		return offsets
	}
	indices, stride := in.source(n.Args[1]), in.concrete(n.Target(k)).Strides()[n.Axis]
	return func(b block) []int {
		result := offsets(b)
		for i, index := range indices(b) {
			result[i] += stride * int(index)
		}
		return result
	}
}

// source is Over, a block at a time. Two short tables, for the first axes and for the rest, stand in for one as long as the tensor.
func (a Affine) source(shape Shape) source[int] {
	tableLengths := func(split int) int { return shape[:split].Len() + shape[split:].Len() }
	split := 0
	for split < len(shape) && tableLengths(split+1) <= tableLengths(split) {
		split++
	}
	rows, columns := a.Over(shape[:split]), Affine{Steps: a.Steps[split:]}.Over(shape[split:])
	return buffered(shape, func(b block, result []int) {
		for i := b.start; i < b.end; {
			row, rest := rows[i/len(columns)], columns[i%len(columns):]
			for _, column := range rest[:min(len(rest), b.end-i)] {
				result[i-b.start] = row + column
				i++
			}
		}
	})
}

// Over evaluates a at each point of a static shape, in row-major order.
func (a Affine) Over(shape Shape) []int {
	values := make([]int, shape.Len())
	if len(values) == 0 {
		return nil
	}
	values[0] = a.Offset
	for axis := range slices.Backward(shape) {
		done := shape[axis+1:].Len()
		for i := 1; i < shape[axis].Size; i++ {
			next, step := values[i*done:], i*a.Steps[axis]
			for j, value := range values[:done] {
				next[j] = value + step
			}
		}
	}
	return values
}
