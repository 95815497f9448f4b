package analysis

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
)

// BeforeSigmoid returns the logits of which n is the sigmoid, rearranged as n is, or nil.
func BeforeSigmoid(g *ir.Graph, b *budget.Budget, n *ir.Node) *ir.Node {
	known := map[*ir.Node]*ir.Node{}
	var before func(n *ir.Node) *ir.Node
	before = func(n *ir.Node) *ir.Node {
		if n.Op == ir.Sigmoid {
			return n.Args[0]
		}
		count := moved(n)
		if logits, ok := known[n]; ok || count == 0 {
			return logits
		}
		b.Spend(budget.Call)
		known[n] = nil
		args := slices.Clone(n.Args)
		for k := range count {
			args[k] = before(args[k])
			if args[k] == nil {
				return nil
			}
		}
		known[n] = g.Like(n, args...)
		return known[n]
	}
	return before(n)
}

// moved returns how many of its first arguments all of a node's elements are copies from, or 0 if they are not.
func moved(n *ir.Node) int {
	switch {
	case n.Op == ir.View || n.Op == ir.Gather:
		return 1
	case n.IsCovered():
		return len(n.Args)
	}
	return 0
}
