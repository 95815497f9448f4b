package passes

import (
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/simplify"
)

// distribute moves elementwise work on a Place whose parts interleave into each part, where it fuses with what computes the part.
// That gives a bias, a residual and an activation to the phases of a transposed convolution, and to Winograd's tiles,
// and an activation's gradient to a pool's.
func distribute(p ir.Program) ir.Program {
	needsWhole := map[*ir.Node]bool{}
	for _, n := range p.Nodes() {
		for _, arg := range n.Sources() {
			needsWhole[arg] = needsWhole[arg] || !n.Op.IsElementwise() || n.Op == ir.Arrange
		}
	}
	for _, root := range p.Roots() {
		needsWhole[root] = true
	}
	cycles := p.Loops()
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		var newest *ir.Node
		for k, arg := range args {
			if old.Op.IsElementwise() && cycles[old] == nil && !needsWhole[old.Args[k]] && interleaves(arg) && (newest == nil || arg.ID > newest.ID) {
				newest = arg
			}
		}
		if newest == nil {
			return nil
		}
		s, parts := simplify.Builder{Graph: g}, make([]*ir.Node, len(newest.Args))
		for i, part := range newest.Args {
			pieces := make([]*ir.Node, len(args))
			for k, arg := range args {
				if pieces[k] = g.View(arg, part.Shape, newest.Maps[i]); arg.Op != ir.Place || !needsWhole[old.Args[k]] {
					pieces[k] = s.View(arg, part.Shape, newest.Maps[i])
				}
			}
			parts[i] = s.Like(old, pieces...)
		}
		return g.Place(old.Shape, 0, parts, newest.Maps)
	})
}

func interleaves(n *ir.Node) bool {
	return n.IsCovered() && slices.ContainsFunc(n.Maps[0], func(index ir.Affine) bool {
		return slices.ContainsFunc(index.Steps, func(step int) bool { return step > 1 })
	})
}
