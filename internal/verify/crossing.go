package verify

import (
	"slices"

	"github.com/netc/netc/ir"
)

// crossing mirrors a value in the corner that it is near.
type crossing struct {
	node     *ir.Node
	elements []int // that hold the value: several, if windows overlap
	from, to float64
	distance float64 // from the corner, as a part of the node's magnitude
}

// crosser has an interpreter make crossings, and compute again only what they change.
type crosser struct {
	in    *ir.Interpreter
	users map[*ir.Node][]*ir.Node
	made  []*crossing // in the order of their nodes
}

// isTest reports whether a node tells the sides of a corner apart.
func isTest(n *ir.Node) bool { return n.Op.IsComparison() || n.Op == ir.Sign }

// isBackward reports whether a node belongs to the backward pass, or may bring it a test from a gradient block.
func isBackward(n *ir.Node) bool { return n.Origin.Derived || n.Op == ir.Cast }

// carriesCrossing reports whether a node may pass a crossing on to a test. Sums do not: to them it is only rounding.
func carriesCrossing(n *ir.Node) bool {
	moves := slices.Contains([]ir.Op{ir.View, ir.Gather, ir.Place, ir.ReduceMax}, n.Op)
	return moves || n.Op.IsElementwise() && !isBackward(n) && !isTest(n)
}

// toggle makes a crossing, or takes it back.
func (s *crosser) toggle(c *crossing) {
	carriers := s.reach(c.node, carriesCrossing)
	tests := s.testsOf(append(carriers, c.node))
	before := make([][]float64, len(tests))
	for k, test := range tests {
		before[k] = s.in.Value(test)
	}
	if i := slices.Index(s.made, c); i >= 0 {
		s.made = slices.Delete(s.made, i, i+1)
		s.set(c, c.from)
	} else {
		s.made = append(s.made, c)
		slices.SortStableFunc(s.made, func(a, b *crossing) int { return a.node.ID - b.node.ID })
		s.set(c, c.to)
	}
	s.forget(carriers)
	for _, other := range s.made {
		if slices.Contains(carriers, other.node) {
			s.set(other, other.to)
		}
	}
	for k, test := range tests {
		s.in.Forget(test)
		if !slices.Equal(before[k], s.in.Value(test)) {
			s.forget(s.reach(test, isBackward))
		}
	}
}

// testsOf returns the tests that look at some nodes, the last first, so that each is asked before one that it depends on changes.
func (s *crosser) testsOf(nodes []*ir.Node) (tests []*ir.Node) {
	for _, n := range nodes {
		for _, user := range s.users[n] {
			if isTest(user) {
				tests = append(tests, user)
			}
		}
	}
	slices.SortFunc(tests, func(a, b *ir.Node) int { return b.ID - a.ID })
	return slices.Compact(tests)
}

func (s *crosser) set(c *crossing, value float64) {
	values := slices.Clone(s.in.Value(c.node))
	for _, i := range c.elements {
		values[i] = value
	}
	s.in.Assume(c.node, values)
}

// reach returns what is computed from n by way of the nodes that it is told to follow.
func (s *crosser) reach(n *ir.Node, follows func(*ir.Node) bool) []*ir.Node {
	nodes, seen := []*ir.Node{n}, map[*ir.Node]bool{n: true}
	for i := 0; i < len(nodes); i++ {
		for _, user := range s.users[nodes[i]] {
			if follows(user) && !seen[user] {
				seen[user] = true
				nodes = append(nodes, user)
			}
		}
	}
	return nodes[1:]
}

func (s *crosser) forget(nodes []*ir.Node) {
	for _, n := range nodes {
		s.in.Forget(n)
	}
}
