package kernel

import (
	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/passes/plan"
)

// Point writes what a kernel without reductions does at one point, for a target that walks the axes itself.
// Each operand is the pointer with its number.
func Point(k *plan.Kernel, isa vector.ISA) *vector.Func {
	g := &generator{Builder: vector.NewBuilder(isa, false), k: k, behind: make([]int, len(k.Operands))}
	p := g.point(g.origin())
	for _, store := range k.Stores {
		in := loadOf(k.Exprs[store.Expr].Type, g.indirect(store.Access, p.spot), 1)
		in.Op = vector.Store
		in.Args = []vector.Value{p.value(store.Expr)}
		g.Emit(in)
	}
	return g.Finish()
}
