package plan

import (
	"slices"

	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// Prune leaves a step only the expressions and operands that its stores need.
func (s *Step) Prune() {
	k := s.Kernel
	var exprs []Expr
	var operands []int // by their old numbers
	keepOperand := func(old int) int {
		if !slices.Contains(operands, old) {
			operands = append(operands, old)
		}
		return slices.Index(operands, old)
	}
	keepAccess := func(a Access) Access {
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
		k.Stores[i] = Store{Expr: keep(store.Expr), Access: keepAccess(store.Access)}
	}
	k.Exprs = exprs
	k.Operands = ints.Pick(k.Operands, operands)
	s.Operands = ints.Pick(s.Operands, operands)
}
