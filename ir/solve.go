package ir

import "slices"

// solve evaluates the loop that a Previous is in. Each round makes one more step right.
func (in *Interpreter) solve(previous *Node) []float64 {
	components := Components([]*Node{previous})
	loop := components[len(components)-1]
	carries := slices.DeleteFunc(slices.Clone(loop), func(n *Node) bool { return n.Op != Previous })
	for _, carry := range carries {
		in.values[carry] = in.shifted(carry, nil)
	}
	for range in.concrete(previous.Shape)[previous.Axis].Size - 1 {
		next := make([][]float64, len(carries))
		for i, carry := range carries {
			next[i] = in.shifted(carry, in.elements(carry.Next))
		}
		for _, n := range loop {
			delete(in.values, n)
		}
		for i, carry := range carries {
			in.values[carry] = next[i]
		}
	}
	return in.values[previous]
}

// shifted returns the value of a Previous given that of its Next, or with no Next its initial value throughout.
func (in *Interpreter) shifted(previous *Node, next []float64) []float64 {
	shape, initial := in.concrete(previous.Shape), in.elements(previous.Args[0])
	steps, inner := shape[previous.Axis].Size, shape[previous.Axis+1:].Len()
	direction := 1
	if previous.Reversed {
		direction = -1
	}
	result := make([]float64, shape.Len())
	for i := range result {
		if before := i/inner%steps - direction; next == nil || before < 0 || before == steps {
			result[i] = initial[i/inner/steps*inner+i%inner]
		} else {
			result[i] = next[i-direction*inner]
		}
	}
	return result
}
