package ir

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
)

// Interpreter evaluates nodes in float64, straight from the definitions of the primitives.
// Tensors are flat, in row-major order. It panics if a variable that it needs has no value.
type Interpreter struct {
	batch     int
	variables map[*Variable][]float64
	values    map[*Node][]float64
}

// NewInterpreter evaluates for a batch of the given size. Tables and Examples need no entry in variables.
// All examples have the same run-time lengths, which are the values of LengthSettings.
func NewInterpreter(batch int, variables map[*Variable][]float64) *Interpreter {
	return &Interpreter{batch, variables, map[*Node][]float64{}}
}

// Value returns the elements of n. The caller must not change them.
func (in *Interpreter) Value(n *Node) []float64 {
	value, known := in.values[n]
	if !known {
		value = in.evaluate(n)
		in.values[n] = value
	}
	return value
}

// concrete settles the run-time axes.
func (in *Interpreter) concrete(shape Shape) Shape {
	shape = shape.At(BatchBase, in.batch)
	for i, setting := range LengthSettings {
		if value := in.variables[setting]; value != nil {
			shape = shape.At(FirstLength+Base(i), int(value[0]))
		}
	}
	return shape
}

func (in *Interpreter) evaluate(n *Node) []float64 {
	switch n.Op {
	case Read:
		return in.read(n.Var)
	case Previous:
		return in.solve(n)
	case StopGradient, WithGradient:
		return in.Value(n.Args[0])
	}
	args := make([][]float64, len(n.Args))
	for k, arg := range n.Args {
		args[k] = in.Value(arg)
	}
	start := n.Value
	if n.Op == ReduceMax {
		start = math.Inf(-1)
	}
	result := slices.Repeat([]float64{start}, in.concrete(n.Shape).Len())

	switch n.Op {
	case Const:
	case Index:
		for i, point := range points(in.concrete(n.Shape)) {
			result[i] = float64(int32(n.Maps[0][0].At(point)))
		}
	case View, Gather:
		for i, at := range in.offsets(n, 0, n.Args[0].Shape, args) {
			result[i] = args[0][at]
		}
	case Sum, Scatter:
		for i, at := range in.offsets(n, 0, n.Shape, args) {
			result[at] += args[0][i]
		}
	case ReduceMax:
		for i, at := range in.offsets(n, 0, n.Shape, args) {
			result[at] = max(result[at], args[0][i])
		}
	case Place:
		for k, part := range args {
			for i, at := range in.offsets(n, k, n.Shape, args) {
				result[at] = part[i]
			}
		}
	case Contract:
		in.contract(n, args[0], args[1], result)
	default:
		scalars := make([]float64, len(args))
		for i := range result {
			for k := range args {
				scalars[k] = args[k][i]
			}
			result[i] = n.Op.Evaluate(n.Type, scalars...)
		}
	}
	return result
}

func (in *Interpreter) read(v *Variable) []float64 {
	switch {
	case v.Role == Table:
		return v.Values
	case v == Examples:
		return []float64{float64(in.batch)}
	}
	value := in.variables[v]
	if want := in.concrete(v.Shape).Len(); len(value) != want {
		panic(fmt.Sprintf("ir: %s has %d values, not %d", v.Name, len(value), want))
	}
	return value
}

// offset returns where n's k'th map leads in a row-major tensor of the given shape.
func (in *Interpreter) offset(n *Node, k int, shape Shape) Affine {
	return Affine{Steps: in.concrete(shape).Strides()}.After(n.Maps[k], len(n.Points(k)))
}

// offsets yields the number of each point of n's k'th map, and where it leads in shape.
func (in *Interpreter) offsets(n *Node, k int, shape Shape, args [][]float64) iter.Seq2[int, int] {
	offset, strides := in.offset(n, k, shape), in.concrete(shape).Strides()
	return func(yield func(int, int) bool) {
		for i, point := range points(in.concrete(n.Points(k))) {
			at := offset.At(point)
			if n.Op == Gather || n.Op == Scatter {
				at += int(args[1][i]) * strides[n.Axis]
			}
			if !yield(i, at) {
				return
			}
		}
	}
}

// contract leaves the longest summed axis to a dot product, which lets it check whole networks.
func (in *Interpreter) contract(n *Node, a, b, result []float64) {
	atA, atB, at := in.offset(n, 0, n.Args[0].Shape), in.offset(n, 1, n.Args[1].Shape), in.offset(n, 2, n.Shape)
	domain := in.concrete(n.Domain)
	outer, x, y := domain, blas64.Vector{N: 1, Inc: 1}, blas64.Vector{N: 1, Inc: 1}
	for axis, dim := range domain {
		if dim.Size > x.N && at.Steps[axis] == 0 && atA.Steps[axis] > 0 && atB.Steps[axis] > 0 {
			outer = domain.With(axis, 1)
			x, y = blas64.Vector{N: dim.Size, Inc: atA.Steps[axis]}, blas64.Vector{N: dim.Size, Inc: atB.Steps[axis]}
		}
	}
	for _, point := range points(outer) {
		x.Data, y.Data = a[atA.At(point):], b[atB.At(point):]
		result[at.At(point)] += blas64.Dot(x, y)
	}
}

// points yields each point of a static shape in row-major order, in one reused slice.
func points(shape Shape) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		point := make([]int, len(shape))
		for i := range shape.Len() {
			if !yield(i, point) {
				return
			}
			for axis := len(shape) - 1; axis >= 0; axis-- {
				if point[axis]++; point[axis] < shape[axis].Size {
					break
				}
				point[axis] = 0
			}
		}
	}
}
