package ir

import "slices"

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
		l.lifted[e.Placeholder] = e.Sequence
		l.oldest = min(l.oldest, e.Placeholder.ID)
	}
	for _, c := range carries {
		l.lifted[c.Placeholder] = g.Previous(c.Initial, l.shape(c.Initial.Shape), 1, false)
		l.oldest = min(l.oldest, c.Placeholder.ID)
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
	return l.View(n, l.shape(n.Shape), Dropping(rank, timeAxis(n.Shape)))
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
	n.Shape = l.shape(old.Shape)
	n.Args = make([]*Node, len(old.Args))
	n.Maps = make([]Map, len(old.Maps))
	for k, arg := range old.Args {
		n.Args[k] = l.sequence(arg)
	}
	for k, m := range old.Maps {
		rank := len(old.Points(k)) + 1
		from := timeAxis(old.Points(k))
		to := timeAxis(old.Target(k))
		n.Maps[k] = m.After(Dropping(rank, from), rank)
		if old.Op == Gather && l.lift(old.Args[0]) == nil {
			n.Args[0] = old.Args[0] // a table stays a table
			continue
		}
		n.Maps[k] = slices.Insert(n.Maps[k], to, Select(rank, from)[0])
		if (old.Op == Gather || old.Op == Scatter) && old.Axis >= to {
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
