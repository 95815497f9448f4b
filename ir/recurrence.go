package ir

import "slices"

// A recurrence has no body of its own. Time is an ordinary axis of its nodes, and Previous, which
// shifts a value along that axis, closes a cycle. So what is not on a cycle is hoisted by construction,
// and differentiation through time needs a rule only for Previous.

// Previous returns a sequence of the given shape that is initial at the start of an axis and, from then on,
// the element before of the node that the caller then sets as its Next. With reverse, it starts at the end.
func (g *Graph) Previous(initial *Node, shape Shape, axis int, reverse bool) *Node {
	n := Node{Op: Previous, Type: initial.Type, Shape: shape, Args: []*Node{initial}, Axis: axis, Var: &Variable{Name: "carry", Role: State}}
	if reverse {
		n.Value = -1
	}
	return g.Add(n)
}

// IsReversed reports whether a Previous runs from the end of its axis.
func (n *Node) IsReversed() bool { return n.Value < 0 }

// Sources returns the node's arguments and, for a Previous, its Next.
func (n *Node) Sources() []*Node {
	if n.Next == nil {
		return n.Args
	}
	return append(slices.Clip(n.Args), n.Next)
}

// Relink closes the cycles among copied nodes.
func Relink(copies map[*Node]*Node) {
	for old, n := range copies {
		if old.Op == Previous {
			relink(old, n, copies[old.Next])
		}
	}
}

// relink gives the copy of a Previous its Next, unless a rule has made something else of it.
func relink(old, copied, next *Node) {
	if copied.Op == Previous && copied.Var == old.Var {
		copied.Next = next
	}
}

// Components returns the nodes' strongly connected components, each after those that it depends on.
// One with more than one node is a loop, and lists them in the order in which they were built.
func Components(nodes []*Node) (components [][]*Node) {
	const done = int(^uint(0) >> 1)
	var stack []*Node
	var lowest byID[int] // as in Tarjan's algorithm; counts from 1
	var visit func(n *Node) int
	visit = func(n *Node) int {
		if *lowest.at(n.ID) > 0 {
			return lowest[n.ID]
		}
		stack = append(stack, n)
		depth := len(stack)
		lowest[n.ID] = depth
		for _, source := range n.Sources() {
			reached := visit(source)
			lowest[n.ID] = min(lowest[n.ID], reached)
		}
		if lowest[n.ID] == depth {
			component := slices.Clone(stack[depth-1:])
			for _, member := range component {
				lowest[member.ID] = done
			}
			slices.SortFunc(component, func(a, b *Node) int { return a.ID - b.ID })
			components, stack = append(components, component), stack[:depth-1]
		}
		return lowest[n.ID]
	}
	for _, n := range nodes {
		visit(n)
	}
	return components
}

// Element binds a placeholder to each element of a sequence in turn. Time is the sequence's axis 1.
type Element struct{ Placeholder, Sequence *Node }

// Carry binds a placeholder to Initial in the first step, and afterwards to the Next of the step before.
type Carry struct{ Placeholder, Initial, Next *Node }

// Recur runs one step, written in placeholders that have a batch axis, for a number of steps.
// It returns each of the results as a sequence, with time as axis 1. The step must not hold a recurrence
// that depends on the placeholders.
func (g *Graph) Recur(steps Dim, elements []Element, carries []Carry, results ...*Node) []*Node {
	l := lifter{g, steps, g.Len(), map[*Node]*Node{}}
	for _, e := range elements {
		l.lifted[e.Placeholder], l.oldest = e.Sequence, min(l.oldest, e.Placeholder.ID)
	}
	for _, c := range carries {
		l.lifted[c.Placeholder], l.oldest = g.Previous(c.Initial, l.shape(c.Initial.Shape), 1, false), min(l.oldest, c.Placeholder.ID)
	}
	for _, c := range carries {
		l.lifted[c.Placeholder].Next = l.sequence(c.Next)
	}
	sequences := make([]*Node, len(results))
	for i, result := range results {
		sequences[i] = l.sequence(result)
	}
	return sequences
}

// lifter gives the nodes of a step a time axis: behind the batch, or first where there is none.
type lifter struct {
	*Graph
	steps  Dim
	oldest int             // no older node depends on a placeholder
	lifted map[*Node]*Node // nil for a node that is the same in every step
}

func timeAxis(shape Shape) int { return len(shape) - len(shape.Example()) }

func (l *lifter) shape(shape Shape) Shape {
	return slices.Insert(slices.Clone(shape), timeAxis(shape), l.steps)
}

// sequence returns n for every step, repeating it if it does not change.
func (l *lifter) sequence(n *Node) *Node {
	if lifted := l.lift(n); lifted != nil {
		return lifted
	}
	rank := len(n.Shape) + 1
	return l.View(n, l.shape(n.Shape), Select(rank, AxesExcept(rank, timeAxis(n.Shape))...))
}

func (l *lifter) lift(n *Node) *Node {
	lifted, known := l.lifted[n]
	if known || n.ID < l.oldest {
		return lifted
	}
	if n.Op == WithGradient && l.lift(n.Args[0]) != nil {
		l.lifted[n.Args[1]] = l.Placeholder(Float, l.shape(n.Shape))
	}
	if slices.ContainsFunc(n.Args, func(arg *Node) bool { return l.lift(arg) != nil }) {
		lifted = l.rebuild(n)
	}
	l.lifted[n] = lifted
	return lifted
}

func (l *lifter) rebuild(old *Node) *Node {
	n := *old
	n.Shape, n.Args, n.Maps = l.shape(old.Shape), make([]*Node, len(old.Args)), make([]Map, len(old.Maps))
	for k, arg := range old.Args {
		n.Args[k] = l.sequence(arg)
	}
	for k, m := range old.Maps {
		rank, from, to := len(old.Points(k))+1, timeAxis(old.Points(k)), timeAxis(old.Target(k))
		n.Maps[k] = m.After(Select(rank, AxesExcept(rank, from)...), rank)
		if old.Op == Gather && l.lift(old.Args[0]) == nil {
			n.Args[0] = old.Args[0] // a table stays a table
			continue
		}
		if n.Maps[k] = slices.Insert(n.Maps[k], to, Select(rank, from)[0]); (old.Op == Gather || old.Op == Scatter) && old.Axis >= to {
			n.Axis++
		}
	}
	if old.Op == Contract {
		n.Domain = l.shape(old.Domain)
	}
	defer func(origin Origin) { l.Origin = origin }(l.Origin)
	l.Origin = old.Origin
	return l.Add(n)
}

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
			next[i] = in.shifted(carry, in.Value(carry.Next))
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
	shape, initial := in.concrete(previous.Shape), in.Value(previous.Args[0])
	steps, inner := shape[previous.Axis].Size, shape[previous.Axis+1:].Len()
	direction := 1
	if previous.IsReversed() {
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
