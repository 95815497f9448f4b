package ir

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// Interpreter evaluates nodes in float64, straight from the definitions of the primitives.
// Tensors are flat, in row-major order. It panics if a variable that it needs has no value.
type Interpreter struct {
	batch     int
	variables map[*Variable][]float64
	integers  map[*Variable][]float64 // the elements of those that were set exactly
	values    map[*Node][]float64
}

// NewInterpreter evaluates for a batch of the given size. Tables and Examples need no entry in variables.
// All examples have the same run-time lengths, which are the values of LengthSettings.
func NewInterpreter(batch int, variables map[*Variable][]float64) *Interpreter {
	return &Interpreter{batch, variables, map[*Variable][]float64{}, map[*Node][]float64{}}
}

// Value returns the elements of n, which the caller must not change. It rounds integers beyond ExactConstants.
func (in *Interpreter) Value(n *Node) []float64 {
	return n.Type.convertAll(in.elements(n), n.Type.unpack)
}

// Integers is Value for a node of an integer type, and is exact.
func (in *Interpreter) Integers(n *Node) []int64 {
	elements := in.elements(n)
	integers := make([]int64, len(elements))
	for i, element := range elements {
		integers[i] = n.Type.unpackInteger(element)
	}
	return integers
}

// SetIntegers gives a variable of an integer type its value, before anything has read it.
func (in *Interpreter) SetIntegers(v *Variable, integers []int64) {
	in.integers[v] = make([]float64, len(integers))
	for i, x := range integers {
		in.integers[v][i] = v.Type.packInteger(x)
	}
}

func (in *Interpreter) elements(n *Node) []float64 {
	value, known := in.values[n]
	if !known {
		value = in.evaluate(n)
	}
	if n.Op != Const && n.Op != View { // these are quick to make again, and would take most of the memory
		in.values[n] = value
	}
	return value
}

// Assume gives n other elements than its own. What has been computed from it stays until it is forgotten.
func (in *Interpreter) Assume(n *Node, value []float64) {
	in.values[n] = n.Type.convertAll(value, n.Type.pack)
}

// Forget has n computed again when it is next needed.
func (in *Interpreter) Forget(n *Node) { delete(in.values, n) }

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
		if exact, isSet := in.integers[n.Var]; isSet {
			return exact
		}
		return n.Type.convertAll(in.read(n.Var), n.Type.pack)
	case Previous:
		return in.solve(n)
	case StopGradient, WithGradient:
		return in.elements(n.Args[0])
	}
	args := make([][]float64, len(n.Args))
	for k, arg := range n.Args {
		args[k] = in.elements(arg)
	}
	if n.Op.IsReduction() && n.Type.IsInteger() {
		return in.reduceIntegers(n, args)
	}
	start := n.Type.pack(n.Value)
	if n.Op == ReduceMax {
		start = math.Inf(-1)
	}
	result := slices.Repeat([]float64{start}, in.concrete(n.Shape).Len())

	switch n.Op {
	case Const:
	case Index:
		for i, index := range n.Maps[0][0].Over(in.concrete(n.Shape)) {
			result[i] = float64(int32(index))
		}
	case View, Gather:
		for i, at := range in.offsets(n, 0, args) {
			result[i] = args[0][at]
		}
	case Sum, Scatter:
		for i, at := range in.offsets(n, 0, args) {
			result[at] += args[0][i]
		}
	case ReduceMax:
		for i, at := range in.offsets(n, 0, args) {
			result[at] = max(result[at], args[0][i])
		}
	case Place:
		for k, part := range args {
			for i, at := range in.offsets(n, k, args) {
				result[at] = part[i]
			}
		}
	case Contract:
		in.contract(n, args[0], args[1], result)
	default:
		elementwise(n, args, result)
	}
	return result
}

func (in *Interpreter) reduceIntegers(n *Node, args [][]float64) []float64 {
	combine, start := Add, int64(0)
	if n.Op == ReduceMax {
		combine, start = Max, n.Type.Least()
	}
	result := slices.Repeat([]float64{n.Type.packInteger(start)}, in.concrete(n.Shape).Len())
	for i, at := range in.offsets(n, 0, args) {
		result[at] = combine.onElements(n.Type, n.Type, result[at], args[0][i])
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

// arithmetic is most of the elementwise work of a net, and so is done a tensor at a time.
var arithmetic = map[Op]func(result, x, y []float64) []float64{Add: floats.AddTo, Sub: floats.SubTo, Mul: floats.MulTo, Div: floats.DivTo}

func elementwise(n *Node, args [][]float64, result []float64) {
	if apply := arithmetic[n.Op]; apply != nil && n.Type == Float {
		apply(result, args[0], args[1])
		return
	}
	scalars, from := make([]float64, len(args)), n.Args[len(args)-1].Type
	for i := range result {
		for k := range args {
			scalars[k] = args[k][i]
		}
		result[i] = n.Op.onElements(n.Type, from, scalars...)
	}
}

// offset returns where n's k'th map leads in its row-major target.
func (in *Interpreter) offset(n *Node, k int) Affine {
	return Affine{Steps: in.concrete(n.Target(k)).Strides()}.After(n.Maps[k], len(n.Points(k)))
}

// offsets yields the number of each point of n's k'th map, and where it leads.
func (in *Interpreter) offsets(n *Node, k int, args [][]float64) iter.Seq2[int, int] {
	// Two short tables, for the first axes and for the rest, stand in for one as long as the tensor.
	offset, points := in.offset(n, k), in.concrete(n.Points(k))
	half := (len(points) + 1) / 2
	starts, rest := offset.Over(points[:half]), Affine{Steps: offset.Steps[half:]}.Over(points[half:])
	stride := 0
	if n.Op == Gather || n.Op == Scatter {
		stride = in.concrete(n.Target(k)).Strides()[n.Axis]
	}
	return func(yield func(int, int) bool) {
		for row, start := range starts {
			for column, at := range rest {
				i := row*len(rest) + column
				if stride != 0 {
					at += stride * int(args[1][i])
				}
				if !yield(i, start+at) {
					return
				}
			}
		}
	}
}

// contract copies its operands into matrices and multiplies those, which lets it check whole networks.
func (in *Interpreter) contract(n *Node, a, b, result []float64) {
	domain, atA, atB, at := in.concrete(n.Domain), in.offset(n, 0), in.offset(n, 1), in.offset(n, 2)
	if domain.Len() == 0 {
		return
	}
	var rows, columns, summed, outer []int // axes
	for axis := range domain {
		switch {
		case atB.Steps[axis] == 0:
			rows = append(rows, axis)
		case atA.Steps[axis] == 0:
			columns = append(columns, axis)
		case at.Steps[axis] == 0:
			summed = append(summed, axis)
		default:
			outer = append(outer, axis)
		}
	}
	x, y, product := newWindow(atA, domain, outer, rows, summed), newWindow(atB, domain, outer, columns, summed), newWindow(at, domain, outer, rows, columns)
	for i := range product.starts {
		blas64.Gemm(blas.NoTrans, blas.Trans, 1, x.load(a, i), y.load(b, i), 0, product.matrix)
		product.addTo(result, i)
	}
}

// window sees a tensor as some matrices: an element is at the sum of an offset from each list.
type window struct {
	starts, rows, columns []int
	matrix                blas64.General // holds one of them
}

func newWindow(at Affine, domain Shape, outer, rows, columns []int) window {
	along := func(axes []int, offset int) []int {
		part := Affine{Offset: offset}
		for _, axis := range axes {
			part.Steps = append(part.Steps, at.Steps[axis])
		}
		return part.Over(domain.Pick(axes))
	}
	w := window{starts: along(outer, at.Offset), rows: along(rows, 0), columns: along(columns, 0)}
	w.matrix = blas64.General{Rows: len(w.rows), Cols: len(w.columns), Stride: len(w.columns), Data: make([]float64, len(w.rows)*len(w.columns))}
	return w
}

func (w window) load(tensor []float64, which int) blas64.General {
	for i, row := range w.rows {
		start, elements := w.starts[which]+row, w.matrix.Data[i*len(w.columns):]
		for j, column := range w.columns {
			elements[j] = tensor[start+column]
		}
	}
	return w.matrix
}

func (w window) addTo(tensor []float64, which int) {
	for i, row := range w.rows {
		start, elements := w.starts[which]+row, w.matrix.Data[i*len(w.columns):]
		for j, column := range w.columns {
			tensor[start+column] += elements[j]
		}
	}
}

// Over evaluates a at each point of a static shape, in row-major order.
func (a Affine) Over(shape Shape) []int {
	values := make([]int, shape.Len())
	if len(values) == 0 {
		return nil
	}
	values[0] = a.Offset
	for axis, done := len(shape)-1, 1; axis >= 0; axis, done = axis-1, done*shape[axis].Size {
		for i := 1; i < shape[axis].Size; i++ {
			next, step := values[i*done:], i*a.Steps[axis]
			for j, value := range values[:done] {
				next[j] = value + step
			}
		}
	}
	return values
}
