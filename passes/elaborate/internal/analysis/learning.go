package analysis

import (
	"iter"
	"slices"

	"github.com/netc/netc/ir"
)

// Learning remembers whether a gradient of each node would reach a parameter.
// Nothing lies upstream of a placeholder, so the caller sets its entry.
type Learning map[*ir.Node]bool

// IsLearned reports whether n reads a parameter that is not frozen.
func IsLearned(n *ir.Node) bool { return reads(n, ir.Parameter) && !n.Var.Frozen }

// upstream returns the nodes that n passes a gradient to, round a cycle too.
func upstream(n *ir.Node) []*ir.Node {
	if n.Op == ir.Previous && n.Type == ir.Float {
		return n.Sources()
	}
	return n.GradientArgs()
}

// Learns reports whether a gradient of n would reach a parameter.
func (l Learning) Learns(n *ir.Node) bool {
	learns, known := l[n]
	if !known {
		if n.Op == ir.Previous {
			learns = l.cycleLearns(n)
		} else {
			learns = IsLearned(n) || slices.ContainsFunc(upstream(n), l.Learns)
		}
		l[n] = learns
	}
	return learns
}

// cycleLearns is Learns for a node that lies upstream of itself.
func (l Learning) cycleLearns(previous *ir.Node) bool {
	unsettled := func(n *ir.Node) []*ir.Node {
		if _, known := l[n]; known {
			return nil
		}
		return upstream(n)
	}
	for n := range search(unsettled, previous) {
		if l[n] || IsLearned(n) {
			return true
		}
	}
	return false
}

// Flow yields the nodes that a gradient passes on its way from root to a parameter, short of the barriers.
func (l Learning) Flow(root *ir.Node, barriers ...*ir.Node) iter.Seq[*ir.Node] {
	onward := func(nodes ...*ir.Node) []*ir.Node {
		return slices.DeleteFunc(slices.Clone(nodes), func(n *ir.Node) bool { return slices.Contains(barriers, n) || !l.Learns(n) })
	}
	return search(func(n *ir.Node) []*ir.Node { return onward(upstream(n)...) }, onward(root)...)
}
