package lower

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// prune leaves a step only the expressions and operands that its stores need.
func prune(step *plan.Step) {
	k := step.Kernel
	var exprs []plan.Expr
	var operands []int // by their old numbers
	keepOperand := func(old int) int {
		if !slices.Contains(operands, old) {
			operands = append(operands, old)
		}
		return slices.Index(operands, old)
	}
	keepAccess := func(a plan.Access) plan.Access {
		a.Operand = keepOperand(a.Operand)
		if a.Scale != 0 {
			a.Via = keepOperand(a.Via)
		}
		return a
	}
	numbers := map[int]int{}
	var keep func(old int) int
	keep = func(old int) int {
		if number, known := numbers[old]; known {
			return number
		}
		e := k.Exprs[old]
		e.Args = slices.Clone(e.Args)
		for i, arg := range e.Args {
			e.Args[i] = keep(arg)
		}
		if e.Op == ir.Read || e.Op == ir.Index {
			e.Access = keepAccess(e.Access)
		}
		numbers[old] = len(exprs)
		exprs = append(exprs, e)
		return numbers[old]
	}
	k.Stores = slices.Clone(k.Stores)
	for i, store := range k.Stores {
		k.Stores[i] = plan.Store{Expr: keep(store.Expr), Access: keepAccess(store.Access)}
	}
	k.Exprs, k.Operands, step.Operands = exprs, ints.Pick(k.Operands, operands), ints.Pick(step.Operands, operands)
}
