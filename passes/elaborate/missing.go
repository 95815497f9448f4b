package elaborate

import "github.com/netc/netc/ir"

// isMissing tests for NaN, the only number that is not equal to itself.
func (p *pass) isMissing(x tensor) tensor {
	x = p.real(x)
	test := p.g.Apply(ir.Less, p.g.Cast(p.g.Apply(ir.Equal, x.Node, x.Node), ir.Float), p.g.Splat(x.Node, 1))
	p.tested[test] = x.Node
	return tensor{Node: test}
}

// markMissing finds the data in which NaN is tested for, and replaced on every way to a result.
func (e *elaborator) markMissing() {
	var tested []*ir.Node
	for _, n := range e.tested {
		tested = append(tested, n)
	}
	exposed := map[*ir.Node]bool{}
	for pending := e.model.Roots(); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if exposed[n] || e.tested[n] != nil {
			continue
		}
		if exposed[n] = true; n.Op == ir.Where && e.tested[n.Args[0]] == n.Args[2] {
			pending = append(pending, n.Args[1])
		} else {
			pending = append(pending, n.Sources()...)
		}
	}
	for _, n := range ir.Reachable(tested...) {
		if n.Op == ir.Read && n.Type == ir.Float && n.Shape.HasBatch() && !exposed[n] {
			n.Var.MayBeMissing = true
		}
	}
}
