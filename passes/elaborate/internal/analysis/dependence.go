package analysis

import (
	"iter"
	"slices"

	"github.com/netc/netc/ir"
)

// search yields, breadth first and once each, the roots and all that next leads to from them.
func search(next func(*ir.Node) []*ir.Node, roots ...*ir.Node) iter.Seq[*ir.Node] {
	return func(yield func(*ir.Node) bool) {
		seen := map[*ir.Node]bool{}
		for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
			if n := pending[0]; !seen[n] {
				seen[n] = true
				if !yield(n) {
					return
				}
				pending = append(pending, next(n)...)
			}
		}
	}
}

func reads(n *ir.Node, roles ...ir.Role) bool {
	return n.Op == ir.Read && slices.Contains(roles, n.Var.Role)
}

// IsWeight reports whether n reads a parameter or a buffer.
func IsWeight(n *ir.Node) bool { return reads(n, ir.Parameter, ir.Buffer) }

// Behind yields the roots and all that they depend on. Unlike ir.Reachable, it takes no time for the rest of the graph.
func Behind(roots ...*ir.Node) iter.Seq[*ir.Node] { return search((*ir.Node).Sources, roots...) }

// TargetBehind returns a target that the roots depend on, or nil.
func TargetBehind(roots ...*ir.Node) *ir.Variable {
	for _, n := range ir.Reachable(roots...) {
		if reads(n, ir.Target) {
			return n.Var
		}
	}
	return nil
}

// MixesElements reports whether an element of y may depend on other elements of x than its own.
func MixesElements(y, x *ir.Node) bool {
	dependent := map[*ir.Node]bool{x: true}
	for _, n := range ir.ReachableSince(x.ID+1, y) {
		dependent[n] = slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return dependent[arg] })
		if dependent[n] && !n.Op.IsElementwise() && n.Op != ir.StopGradient && n.Op != ir.WithGradient {
			return true
		}
	}
	return false
}

// SettleSparse leaves sparse only the tables that a loss reaches by nothing but looking up the data's own classes.
func SettleSparse(loss *ir.Node) {
	looksUpRows := func(n *ir.Node) bool { return n.Op == ir.Gather && n.Axis == 0 && isData(n.Args[1]) }
	for _, n := range ir.Reachable(loss) {
		for _, source := range n.Sources() {
			if source.Op == ir.Read && source.Var.Sparse && !looksUpRows(n) {
				source.Var.Sparse = false
			}
		}
	}
}

// isData reports whether n is an input or a target, or a view of one.
func isData(n *ir.Node) bool { return reads(n.BeneathViews(), ir.Input, ir.Target) }
