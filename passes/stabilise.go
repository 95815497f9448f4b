package passes

import "github.com/netc/netc/ir"

// stabilise rewrites logarithms of probabilities so that neither they nor their gradients overflow.
func stabilise(p ir.Program) ir.Program {
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, args []*ir.Node) *ir.Node {
		if old.Op != ir.Log {
			return nil
		}
		return stableLog(g, args[0], false)
	})
}

// stableLog returns log(x), or log(1 - x) if complement is set, or nil if it knows no better form.
func stableLog(g *ir.Graph, x *ir.Node, complement bool) *ir.Node {
	switch {
	case x.Op == ir.WithGradient:
		return stableLog(g, x.Args[0], complement)
	case x.Op == ir.View, x.IsCovered():
		parts := make([]*ir.Node, len(x.Args))
		for k, part := range x.Args {
			parts[k] = stableLog(g, part, complement)
			if parts[k] == nil {
				return nil
			}
		}
		return g.Like(x, parts...)
	case x.Op == ir.Sub && x.Args[0].Is(1):
		return stableLog(g, x.Args[1], !complement)
	case x.Op == ir.Sigmoid && complement:
		return g.Apply(ir.Neg, g.Apply(ir.Softplus, x.Args[0]))
	case x.Op == ir.Sigmoid:
		return g.Apply(ir.Neg, g.Apply(ir.Softplus, g.Apply(ir.Neg, x.Args[0])))
	case x.Op == ir.Div && x.Args[0].Op == ir.Exp && !complement:
		return g.Apply(ir.Sub, x.Args[0].Args[0], g.Apply(ir.Log, x.Args[1]))
	}
	return nil
}
