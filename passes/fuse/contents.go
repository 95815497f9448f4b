package fuse

import (
	"github.com/netc/netc/ir"
)

// Kernels returns, for each kernel that runs in every call, what it computes and the inputs and weights that it computes that from.
func (f *Fusion) Kernels() (kernels [][]*ir.Node) {
	for _, g := range f.Groups() {
		if g.Stage != PrepareStage {
			kernels = append(kernels, f.contents(g))
		}
	}
	return kernels
}

func (f *Fusion) contents(g *Group) (nodes []*ir.Node) {
	seen := map[*ir.Node]bool{}
	var visit func(n *ir.Node)
	visit = func(n *ir.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, arg := range n.Args {
			if !f.IsRoot[arg] || f.Stage[arg] == PrepareStage || arg.Op == ir.Read {
				visit(arg)
			} else if arg.Op == ir.Place {
				for _, part := range arg.Args { // the runtime may put an input there without a kernel
					if source := part.BeneathViews(); source.Op == ir.Read {
						visit(source)
					}
				}
			}
		}
		if n.Op == ir.Read || f.Stage[n] != PrepareStage {
			nodes = append(nodes, n)
		}
	}
	for _, r := range g.Results {
		visit(r.Value)
	}
	return nodes
}
