package ir

import "slices"

// solve evaluates all the carries of the loop that a Previous is in, one step after another.
func (in *Interpreter) solve(previous *Node) []float64 {
	components := Components([]*Node{previous})
	r := recurrence{outer: in, isInside: map[*Node]bool{}, outside: map[*Node][]float64{}}
	sequences, state := map[*Node][]float64{}, map[*Node][]float64{}
	for _, n := range components[len(components)-1] {
		r.isInside[n] = true
		if n.Op == Previous {
			state[n] = in.elements(n.Args[0])
			sequences[n] = make([]float64, in.concrete(n.Shape).Len())
		}
	}
	steps := in.concrete(previous.Shape)[previous.Axis].Size
	for step := range steps {
		time := step
		if previous.Reversed {
			time = steps - 1 - step
		}
		for carry, value := range state {
			inner := in.concrete(carry.Shape)[carry.Axis+1:].Len()
			for i, x := range value {
				sequences[carry][(i/inner*steps+time)*inner+i%inner] = x
			}
		}
		if step < steps-1 {
			state = r.advance(state, time)
		}
	}
	for carry, sequence := range sequences {
		in.values[carry] = sequence
	}
	return sequences[previous]
}

// recurrence is a loop that is being solved.
type recurrence struct {
	outer    *Interpreter
	isInside map[*Node]bool
	outside  map[*Node][]float64 // the tensors that it reads
}

// advance returns the value of each carry after some time, given that at it.
func (r recurrence) advance(state map[*Node][]float64, time int) map[*Node][]float64 {
	m := moment{r, time, state, NewInterpreter(r.outer.batch, r.outer.variables), map[*Node]*Node{}}
	next := map[*Node][]float64{}
	for carry := range state {
		next[carry] = m.in.elements(m.cut(carry.Next, carry.Axis))
	}
	return next
}

// moment is a loop cut down to one time, as a graph without cycles and an interpreter for it.
type moment struct {
	recurrence
	time  int
	state map[*Node][]float64
	in    *Interpreter
	cuts  map[*Node]*Node
}

// cut returns the part of n at the moment's index along an axis, which is left with a size of 1.
func (m moment) cut(n *Node, axis int) *Node {
	if !m.isInside[n] {
		all, at := m.operand(Operand{n, Identity(len(n.Shape))}, axis)
		return &Node{Op: View, Type: n.Type, Shape: n.Shape.With(axis, 1), Args: []*Node{all}, Maps: []Map{at}}
	}
	if m.cuts[n] != nil {
		return m.cuts[n]
	}
	part := *n
	part.Shape = n.Shape.With(axis, 1)
	part.Args = slices.Clone(n.Args)
	part.Maps = slices.Clone(n.Maps)
	switch n.Op {
	case Previous:
		m.in.values[&part] = m.state[n]
	case StopGradient, WithGradient:
		part.Args[0] = m.cut(n.Args[0], axis)
	case View, Gather:
		part.Args[0], part.Maps[0] = m.operand(n.Operand(0), axis)
		m.cutEach(part.Args[1:], axis)
	case Sum, Scatter, ReduceMax:
		m.cutEach(part.Args, n.Maps[0][axis].Axes()[0])
	case Place:
		for k, arg := range n.Args {
			part.Args[k] = m.cut(arg, n.Maps[k][axis].Axes()[0])
		}
	case Contract:
		along := n.ResultMap()[axis].Axes()[0]
		part.Domain = n.Domain.With(along, 1)
		for k := range n.Args {
			part.Args[k], part.Maps[k] = m.operand(n.Operand(k), along)
		}
	default:
		m.cutEach(part.Args, axis)
	}
	m.cuts[n] = &part
	return &part
}

func (m moment) cutEach(nodes []*Node, axis int) {
	for k, n := range nodes {
		nodes[k] = m.cut(n, axis)
	}
}

// operand returns what stands for an operand, and its map, once an axis of the domain has been cut.
func (m moment) operand(x Operand, along int) (*Node, Map) {
	if axis := x.At.IndexedBy(along); axis >= 0 && m.isInside[x.Node] {
		return m.cut(x.Node, axis), x.At
	}
	if m.outside[x.Node] == nil {
		m.outside[x.Node] = m.outer.elements(x.Node)
	}
	m.in.values[x.Node] = m.outside[x.Node]
	at := slices.Clone(x.At)
	for i := range at {
		at[i].Offset += m.time * at[i].Steps[along]
	}
	return x.Node, at
}
