package ir

import (
	"math"
	"slices"
)

// Reachable returns the roots, which are of one graph, and all that they depend on, in the order in which they were built.
func Reachable(roots ...*Node) []*Node { return ReachableSince(0, roots...) }

// ReachableSince is Reachable, but stops at the nodes that are older than an ID.
func ReachableSince(oldest int, roots ...*Node) []*Node {
	var seen byID[*Node]
	for pending := slices.Clone(roots); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n.ID < oldest {
			continue
		}
		if found := seen.at(n.ID - oldest); *found == nil {
			*found = n
			pending = append(pending, n.Sources()...)
		} else if *found != n {
			panic("ir: nodes of two graphs are mixed")
		}
	}
	return slices.DeleteFunc(seen, func(n *Node) bool { return n == nil })
}

// byID holds something for each node of one graph, much more cheaply than a map.
type byID[T any] []T

func (s *byID[T]) at(id int) *T {
	if missing := id + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]T, missing)...)
	}
	return &(*s)[id]
}

// Components returns the nodes' strongly connected components, each after those that it depends on.
// One with more than one node is a loop, and lists them in the order in which they were built.
func Components(nodes []*Node) (components [][]*Node) {
	const done = math.MaxInt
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
			components = append(components, component)
			stack = stack[:depth-1]
		}
		return lowest[n.ID]
	}
	for _, n := range nodes {
		visit(n)
	}
	return components
}

// Fixed remembers which nodes depend only on weights and constants.
type Fixed map[*Node]bool

// Has reports whether n is one of them.
func (f Fixed) Has(n *Node) bool {
	fixed, known := f[n]
	if !known {
		fixed = !n.Shape.HasBatch() && !n.Shape.Varies() && n.Op != Previous && !n.Inline &&
			!slices.ContainsFunc(n.Args, func(arg *Node) bool { return !f.Has(arg) })
		if n.Op == Read {
			fixed = n.Var.Role == Parameter || n.Var.Role == Buffer || n.Var.Role == Table
		}
		f[n] = fixed
	}
	return fixed
}
