package verify

import (
	"cmp"
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// crossing mirrors a value in the corner that it is near, or puts it on the corner.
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
func isBackward(n *ir.Node) bool { return n.Origin.Derived || n.Op == ir.Cast || isMadeOfTest(n) }

// isMadeOfTest reports whether a node is computed from a test alone, as a count of ties is.
func isMadeOfTest(n *ir.Node) bool {
	return len(n.Args) == 1 && (isTest(n.Args[0]) || isMadeOfTest(n.Args[0]))
}

// carriesCrossing reports whether a node may pass a crossing on to a test. Sums do not: to them it is only rounding.
func carriesCrossing(n *ir.Node) bool {
	moves := slices.Contains([]ir.Op{ir.View, ir.Gather, ir.Place, ir.ReduceMax}, n.Op)
	return moves || n.Op.IsElementwise() && !isBackward(n) && !isTest(n)
}

// crossingsAt returns those of the values within reach of the corners of some tests, the nearest first.
// A value exactly on a corner has none: the language says which side that takes.
func (s *crosser) crossingsAt(tests []*ir.Node, reach float64) (crossings []*crossing) {
	for _, test := range tests {
		node, corners := cornersOf(test)
		values := s.in.Value(node)
		found := map[[2]float64]*crossing{}
		magnitude := Magnitude(values)
		add := func(element int, to, distance float64) {
			move := [2]float64{values[element], to}
			if found[move] == nil {
				found[move] = &crossing{node: node, from: values[element], to: to, distance: distance}
				crossings = append(crossings, found[move])
			}
			found[move].elements = append(found[move].elements, element)
		}
		for _, corner := range corners {
			for i, at := range s.in.Value(corner) {
				distance := math.Abs(values[i]-at) / magnitude
				if !(distance > 0 && distance <= reach) {
					continue
				}
				add(i, 2*at-values[i], distance)
				if test.Op == ir.Sign || test.Op == ir.Equal { // which give a tie a gradient of its own
					add(i, at, distance)
				}
			}
		}
	}
	slices.SortStableFunc(crossings, func(a, b *crossing) int { return cmp.Compare(a.distance, b.distance) })
	return crossings
}

// cornersOf returns the value that decides a test, and the corners that it is held against.
func cornersOf(test *ir.Node) (value *ir.Node, corners []*ir.Node) {
	x := test.Args[0]
	if test.Op == ir.Sign {
		return x, []*ir.Node{{Op: ir.Const, Type: x.Type, Shape: x.Shape}}
	}
	y := test.Args[1]
	for _, sides := range [][2]*ir.Node{{x, y}, {y, x}} {
		// relu and clamp ask their result, which hides how near the argument was.
		var bounds []*ir.Node
		for held := sides[0]; held.Op == ir.Max || held.Op == ir.Min; held = held.Args[0] {
			bounds = append(bounds, held.Args[1])
			if slices.Contains(held.Args, sides[1]) {
				return held.Args[0], bounds
			}
		}
	}
	if x.Op == ir.Const {
		x, y = y, x
	}
	return x, []*ir.Node{y}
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
