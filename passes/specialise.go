package passes

import (
	"slices"

	"github.com/netc/netc/ir"
)

// specialise gives the batch axis the length to plan for, or removes its variation if that is static.
// So it does with a run-time length that is at most 1.
func specialise(p ir.Program, batch ir.Dim, longest []int) ir.Program {
	known := map[*ir.Variable]float64{}
	if batch.Symbol == ir.Static {
		known[ir.Examples] = float64(batch.Size)
	}
	for i, length := range longest {
		if length == 1 {
			known[ir.LengthSettings[i]] = 1
		}
	}
	sized := func(shape ir.Shape) ir.Shape {
		shape = slices.Clone(shape)
		for axis, dim := range shape {
			switch i := int(dim.Symbol.Base) - int(ir.FirstLength); {
			case dim.Symbol == ir.BatchSize:
				shape[axis] = batch
			case 0 <= i && i < len(longest) && longest[i] == 1:
				shape[axis] = ir.Dim{Size: dim.Symbol.At(1)}
			}
		}
		return shape
	}
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if value, isKnown := known[old.Var]; isKnown {
			return g.Splat(old, value)
		}
		n := *old
		n.Args = args
		n.Shape = sized(n.Shape)
		n.Domain = sized(n.Domain)
		return g.Add(n)
	})
}
