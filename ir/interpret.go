package ir

import (
	"fmt"
	"maps"
)

// Interpreter evaluates nodes in float64, straight from the definitions of the primitives.
// Tensors are flat, in row-major order. It panics if a variable that it needs has no value.
type Interpreter struct {
	batch     int
	variables map[*Variable][]float64
	integers  map[*Variable][]float64 // the elements of those that were set exactly
	singles   map[*Variable][]float32 // and of those that were set in single precision
	values    map[*Node][]float64
	efforts   map[*Node]int
}

// NewInterpreter evaluates for a batch of the given size. Tables and Examples need no entry in variables.
// All examples have the same run-time lengths, which are the values of LengthSettings.
func NewInterpreter(batch int, variables map[*Variable][]float64) *Interpreter {
	return &Interpreter{
		batch: batch, variables: variables, integers: map[*Variable][]float64{}, singles: map[*Variable][]float32{},
		values: map[*Node][]float64{}, efforts: map[*Node]int{},
	}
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

// SetSingles is SetIntegers for a variable of floats, which so takes half the memory.
func (in *Interpreter) SetSingles(v *Variable, singles []float32) { in.singles[v] = singles }

// Assume gives n other elements than its own. What has been computed from it may stay until it is forgotten.
func (in *Interpreter) Assume(n *Node, value []float64) {
	in.values[n] = n.Type.convertAll(value, n.Type.pack)
}

// Forget has n computed again when it is next needed.
func (in *Interpreter) Forget(n *Node) { delete(in.values, n) }

// ForgetLarge forgets all the nodes that take much memory.
func (in *Interpreter) ForgetLarge() {
	maps.DeleteFunc(in.values, func(n *Node, _ []float64) bool { return in.isLarge(n) })
}

func (in *Interpreter) elements(n *Node) []float64 {
	value, isKnown := in.values[n]
	if !isKnown {
		value = in.evaluate(n)
	}
	if in.effort(n) == 0 {
		in.values[n] = value
	}
	return value
}

// effort returns how many operations it takes to make an element of n again, or 0 if n is one that the interpreter keeps.
// Views and large elementwise results would take most of the memory, so it keeps those only once they are much work.
func (in *Interpreter) effort(n *Node) int {
	const most = 8
	if effort, isKnown := in.efforts[n]; isKnown {
		return effort
	}
	effort := 0
	switch {
	case n.Op == Const, n.Op == View, n.Op == Read && in.singles[n.Var] != nil:
		effort = 1
	case n.Op.IsElementwise() && in.isLarge(n):
		effort = 1
		for _, arg := range n.Args {
			effort += in.effort(arg)
		}
	}
	if effort > most {
		effort = 0
	}
	in.efforts[n] = effort
	return effort
}

func (in *Interpreter) isLarge(n *Node) bool {
	const large = 1 << 14 // elements
	return in.concrete(n.Shape).Len() >= large
}

// concrete settles the run-time axes.
func (in *Interpreter) concrete(shape Shape) Shape {
	return shape.At(BatchBase, in.batch).Settled(in.variables)
}

func (in *Interpreter) read(v *Variable) []float64 {
	switch {
	case in.integers[v] != nil:
		return in.integers[v]
	case v.Role == Table:
		return v.Type.convertAll(v.Values, v.Type.pack)
	case v == Examples:
		return []float64{float64(in.batch)}
	}
	value := in.variables[v]
	if want := in.concrete(v.Shape).Len(); len(value) != want {
		panic(fmt.Sprintf("ir: %s has %d values, not %d", v.Name, len(value), want))
	}
	return v.Type.convertAll(value, v.Type.pack)
}
