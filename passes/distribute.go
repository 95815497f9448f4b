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
		if !old.Op.IsElementwise() || cycles[old] != nil {
			return nil
		}
		s := simplify.Builder{Graph: g}
		inParts := func(whole *ir.Node) *ir.Node {
			parts := make([]*ir.Node, len(whole.Args))
			for i, part := range whole.Args {
				pieces := make([]*ir.Node, len(args))
				for k, arg := range args {
					pieces[k] = g.View(arg, part.Shape, whole.Maps[i])
					if arg.Op != ir.Place || !needsWhole[old.Args[k]] {
						pieces[k] = s.View(arg, part.Shape, whole.Maps[i])
					}
				}
				parts[i] = s.Like(old, pieces...)
			}
			return g.Place(whole.Shape, 0, parts, whole.Maps)
		}
		if k := croppedArg(args); k >= 0 && !needsWhole[old.Args[k]] {
			return g.View(inParts(args[k].Args[0]), old.Shape, args[k].Maps[0])
		}
		var newest *ir.Node
		for k, arg := range args {
			if !needsWhole[old.Args[k]] && interleaves(arg) && (newest == nil || arg.ID > newest.ID) {
				newest = arg
			}
		}
		if newest == nil {
			return nil
		}
		return inParts(newest)
	})
}

// croppedArg returns the first argument that is a crop of interleaved parts, as Winograd's tiles along a run-time length are,
// if each of the others is a like crop or the same at all positions. Otherwise it returns -1.
func croppedArg(args []*ir.Node) int {
	isCrop := func(n *ir.Node) bool {
		return n.Op == ir.View && interleaves(n.Args[0]) && n.Maps[0].Equal(ir.Identity(len(n.Shape)).Within(n.Shape))
	}
	k := slices.IndexFunc(args, isCrop)
	if k < 0 {
		return -1
	}
	whole := args[k].Args[0]
	endsWithCrop := func(arg *ir.Node) bool {
		if isCrop(arg) {
			return !slices.EqualFunc(arg.Args[0].Maps, whole.Maps, ir.Map.Equal) || !arg.Args[0].Shape.Equal(whole.Shape)
		}
		return slices.ContainsFunc(ir.ChangingAxes(arg), func(axis int) bool { return arg.Shape[axis] != whole.Shape[axis] })
	}
	if slices.ContainsFunc(args, endsWithCrop) {
		return -1
	}
	return k
}

func interleaves(n *ir.Node) bool {
	return n.IsCovered() && slices.ContainsFunc(n.Maps[0], func(index ir.Affine) bool {
		return slices.ContainsFunc(index.Steps, func(step int) bool { return step > 1 })
	})
}
