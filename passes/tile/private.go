package tile

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/fuse"
)

// findPrivate returns the tensors that each turn of some loop writes anew, and nothing outside it uses.
func (t *tiler) findPrivate(bodies [][]Node) map[*ir.Node]Block {
	users, innermost := map[*ir.Node][]*fuse.Group{}, map[*fuse.Group]*Loop{}
	var visit func(body []Node, in *Loop)
	visit = func(body []Node, in *Loop) {
		for _, node := range body {
			if node.Loop != nil {
				visit(node.Loop.Body, node.Loop)
				continue
			}
			innermost[node.Group] = in
			for _, n := range t.touched(node.Group) {
				users[n] = append(users[n], node.Group)
			}
		}
	}
	visit(slices.Concat(bodies...), nil)
	for _, to := range t.Delivered {
		delete(users, t.outermost(to.Of)) // the runtime writes to it
	}

	private := map[*ir.Node]Block{}
	for n, groups := range users {
		if outlivesCall := n.Op == ir.Read || n.Op == ir.Append || n.IsAssignment(); outlivesCall {
			continue
		}
		for l := innermost[groups[0]]; l != nil; l = l.In {
			if shape := t.blockOf(n, groups, l); shape != nil {
				private[n] = Block{l, shape}
				break
			}
		}
	}
	return private
}

// blockOf returns what one turn of a loop holds of a tensor, or nil if the turns or other groups share it.
func (t *tiler) blockOf(n *ir.Node, users []*fuse.Group, l *Loop) ir.Shape {
	if slices.ContainsFunc(users, func(g *fuse.Group) bool { return l.Along[g] == nil }) {
		return nil
	}
	shape := slices.Clone(n.Shape)
	for i, axis := range l.Axes {
		stored := axisMap{}
		for _, g := range users {
			if target, stores := t.stores(g, l.Along[g][i])[n]; stores {
				stored.record(n, target)
			}
		}
		target, isWritten := stored[n]
		switch {
		case l.spares(i):
		case !isWritten, target < 0:
			return nil
		case shape[target].Symbol == ir.BatchSize:
			shape[target].Size = axis.Block
		default:
			shape[target] = ir.Dim{Size: axis.Block}
		}
	}
	return shape
}
