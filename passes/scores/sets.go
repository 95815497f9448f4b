package scores

import (
	"slices"

	"github.com/netc/netc/ir"
)

// sets is a forest of disjoint sets of nodes.
type sets struct{ parent map[*ir.Node]*ir.Node }

// find returns the node that stands for n's set, or nil if n is in none.
func (s sets) find(n *ir.Node) *ir.Node {
	for n != nil && s.parent[n] != n {
		n = s.parent[n]
	}
	return n
}

// grow starts a set at each product of pairs that has no weights, and joins those that meet in elementwise work.
func grow(nodes []*ir.Node) sets {
	s, fixed := sets{map[*ir.Node]*ir.Node{}}, ir.Fixed{}
	for _, n := range nodes {
		if isOfPairs(n) && !slices.ContainsFunc(n.Args, func(x *ir.Node) bool { return x.Inline || fixed.Has(x) }) {
			s.parent[n] = n
		}
		if !n.Op.IsElementwise() || n.IsAssignment() {
			continue
		}
		for _, arg := range n.Args {
			switch set := s.find(arg); {
			case set == nil:
			case s.parent[n] == nil:
				s.parent[n] = set
			default:
				s.parent[set] = s.find(n)
			}
		}
	}
	return s
}

// adoptSources gives each set the products and elementwise work that only it uses, such as the mask of a dropout.
func (s sets) adoptSources(nodes []*ir.Node, users map[*ir.Node][]*ir.Node) {
	for _, n := range slices.Backward(nodes) {
		if !n.Op.IsElementwise() && !isPlainProduct(n) || s.parent[n] != nil || len(users[n]) == 0 {
			continue
		}
		set := s.find(users[n][0])
		isOutside := func(user *ir.Node) bool { return !user.Op.IsElementwise() || s.find(user) != set }
		if set != nil && !slices.ContainsFunc(users[n], isOutside) {
			s.parent[n] = set
		}
	}
}
