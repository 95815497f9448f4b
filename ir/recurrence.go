package ir

import "slices"

// A recurrence has no body of its own. Time is an ordinary axis of its nodes, and Previous, which
// shifts a value along that axis, closes a cycle. So what is not on a cycle is hoisted by construction,
// and differentiation through time needs a rule only for Previous.

// Previous returns a sequence of the given shape that is initial at the start of an axis and, from then on,
// the element before of the node that the caller then sets as its Next. With reverse, it starts at the end.
func (g *Graph) Previous(initial *Node, shape Shape, axis int, reverse bool) *Node {
	carry := &Variable{Name: "carry", Role: State}
	return g.Add(Node{Op: Previous, Type: initial.Type, Shape: shape, Args: []*Node{initial}, Axis: axis, Reversed: reverse, Var: carry})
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

// Loop is a cycle of the graph, which must be computed one step of time after another.
type Loop struct {
	Steps    Dim
	Reversed bool
	Nodes    []*Node
	Time     map[*Node]int // the axis of each node that time runs along
}

// Loops holds the loop of each node that is in one.
type Loops map[*Node]*Loop

// Loops returns the program's loops.
func (p Program) Loops() Loops {
	nodes := p.Nodes()
	if !slices.ContainsFunc(nodes, func(n *Node) bool { return n.Next != nil }) {
		return Loops{}
	}
	return LoopsOf(Components(nodes))
}

// LoopsOf returns the loops among some components.
func LoopsOf(components [][]*Node) Loops {
	found := Loops{}
	for _, nodes := range components {
		if len(nodes) == 1 && nodes[0].Next != nodes[0] {
			continue
		}
		l := &Loop{Nodes: nodes, Time: map[*Node]int{}}
		for _, n := range nodes {
			found[n] = l
			switch {
			case n.Op == Previous:
				l.Time[n] = n.Axis
				l.Steps = n.Shape[n.Axis]
				l.Reversed = n.Reversed
			case n.Op == Place:
				k := l.member(n.Args)
				l.Time[n] = n.Maps[k].IndexedBy(l.Time[n.Args[k]])
			case n.Op.IsReduction():
				l.Time[n] = n.ResultMap().IndexedBy(l.PointTime(n))
			default:
				l.Time[n] = l.PointTime(n)
			}
		}
	}
	return found
}

// member returns the position of the first of the nodes that is in the loop.
func (l *Loop) member(nodes []*Node) int {
	return slices.IndexFunc(nodes, func(n *Node) bool {
		_, inside := l.Time[n]
		return inside
	})
}

// PointTime returns the axis of n's points that time runs along, or -1 outside a loop.
func (l *Loop) PointTime(n *Node) int {
	if l == nil {
		return -1
	}
	k := l.member(n.Args)
	if n.Op == Contract || k == 0 && (n.Op == View || n.Op == Gather) {
		return n.Maps[k][l.Time[n.Args[k]]].Axes()[0]
	}
	return l.Time[n.Args[k]]
}
