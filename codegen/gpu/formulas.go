package gpu

import (
	"math"
	"slices"

	"github.com/netc/netc/codegen/kernel"
	"github.com/netc/netc/codegen/vector"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

// formulas is a kernel as functions of one point. Their pointers beyond its operands stand for registers:
// one for each of its sums, and then as many for another thread's.
type formulas struct {
	start   *vector.Func // empties the sums
	term    *vector.Func // takes in the terms of a point
	combine *vector.Func // takes in the other thread's sums
	finish  *vector.Func // stores the results
}

func (p part) formulas() formulas {
	empty := func(f *formula, sum plan.Expr, _ int) int {
		e := plan.Expr{Op: ir.Const, Type: sum.Type}
		if sum.Op == ir.ReduceMax && sum.Type.IsInteger() {
			e.Value = float64(sum.Type.Least())
		} else if sum.Op == ir.ReduceMax {
			e.Value = math.Inf(-1)
		}
		return f.add(e)
	}
	term := func(f *formula, sum plan.Expr, i int) int { return f.takeIn(sum, i, sum.Args[0]) }
	other := func(f *formula, sum plan.Expr, i int) int {
		return f.takeIn(sum, i, f.add(f.register(len(f.sums)+i, sum.Type)))
	}
	finish := p.newFormula()
	for i, sum := range finish.sums {
		finish.Exprs[sum] = finish.register(i, finish.Exprs[sum].Type)
	}
	return formulas{p.setSums(empty), p.setSums(term), p.setSums(other), kernel.Point(&finish.Kernel, thread)}
}

// setSums returns the function that gives each sum a new value.
func (p part) setSums(value func(f *formula, sum plan.Expr, i int) int) *vector.Func {
	f := p.newFormula()
	f.Stores = nil
	for i, sum := range f.sums {
		e := f.Exprs[sum]
		f.Stores = append(f.Stores, plan.Store{Access: f.register(i, e.Type).Access, Expr: value(f, e, i)})
	}
	return kernel.Point(&f.Kernel, thread)
}

// formula is a copy of a kernel, with an operand for each register.
type formula struct {
	plan.Kernel
	sums          []int
	firstRegister int
}

func (p part) newFormula() *formula {
	f := &formula{Kernel: *p.Kernel, sums: p.Reductions(), firstRegister: len(p.Operands)}
	f.Exprs = slices.Clone(f.Exprs)
	f.Operands = slices.Concat(f.Operands, make([]plan.Operand, 2*len(f.sums)))
	return f
}

func (f *formula) add(e plan.Expr) int {
	f.Exprs = append(f.Exprs, e)
	return len(f.Exprs) - 1
}

func (f *formula) register(i int, t ir.Type) plan.Expr {
	return plan.Expr{Op: ir.Read, Type: t, Access: plan.Access{Operand: f.firstRegister + i}}
}

// takeIn returns the i'th sum with one more term.
func (f *formula) takeIn(sum plan.Expr, i, term int) int {
	op := ir.Add
	if sum.Op == ir.ReduceMax {
		op = ir.Max
	}
	return f.add(plan.Expr{Op: op, Type: sum.Type, Args: []int{f.add(f.register(i, sum.Type)), term}})
}
