package elaborate

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/fault"
)

// Arithmetic on a run-time length gives a scalar tensor where no size can hold the result, as for -n % 32.
// This file reads such a tensor back, to find its range, or the size that further arithmetic has led to.

func builtinSizeRange(c builtinCall) value {
	amount := c.arg("amount")
	if !is[tensor](amount) && !is[length](amount) {
		return list{amount, amount}
	}
	low, high := c.asPeriodic(amount).Range(c.lengths.Declared)
	return list{number(low), number(high)}
}

func builtinAsSize(c builtinCall) value {
	d, ok := c.asPeriodic(c.arg("amount")).Dim(c.lengths.Declared)
	if !ok {
		panic(fault.Newf("the size must come to a * floor((n + b) / c) + d for a run-time length n, as n + -n %% 32 does"))
	}
	return sizeOf(d)
}

func (e *elaborator) asPeriodic(v value) ir.Periodic {
	known := map[*ir.Node]ir.Periodic{}
	var read func(n *ir.Node) ir.Periodic
	read = func(n *ir.Node) ir.Periodic {
		if p, isKnown := known[n]; isKnown {
			return p
		}
		p, ok := periodicOf(n, read)
		if !ok {
			panic(notPeriodic())
		}
		e.budget.Spend(p.Period())
		known[n] = p
		return p
	}
	p := read(e.asTensor(v, "the amount").Node)
	if p.Divisor > 1 {
		panic(notPeriodic())
	}
	return p
}

func notPeriodic() fault.Fault {
	return fault.Newf("the amount must be a whole number that follows from one run-time length, by +, -, *, %% and floor(… / …) with numbers")
}

// periodicOf returns a scalar's value at every length, given a way to read its arguments.
func periodicOf(n *ir.Node, read func(*ir.Node) ir.Periodic) (ir.Periodic, bool) {
	setting := slices.Index(ir.LengthSettings[:], n.Var)
	switch {
	case len(n.Shape) > 0:
		return ir.Periodic{}, false
	case setting >= 0:
		return ir.PeriodicOf(ir.LengthDim(setting, 0))
	case n.Op == ir.Const:
		p, _ := ir.PeriodicOf(ir.Dim{Size: int(n.Value)})
		return p, n.Value == math.Trunc(n.Value) && math.Abs(n.Value) <= ir.MaxElements
	case len(n.Args) == 0, n.Op == ir.Div && n.Type.IsInteger():
		return ir.Periodic{}, false
	case n.Op == ir.Cast:
		return read(n.Args[0]), n.Type == ir.Float
	case n.Op == ir.Where:
		return choose(read(n.Args[0]), read(n.Args[1]), read(n.Args[2]))
	}
	return read(n.Args[0]).Combine(n.Op, read(n.Args[len(n.Args)-1]))
}

// choose returns no + (yes - no)·condition, for a condition that is 0 or 1.
func choose(condition, yes, no ir.Periodic) (ir.Periodic, bool) {
	change, ok := yes.Combine(ir.Sub, no)
	if ok {
		change, ok = change.Combine(ir.Mul, condition)
	}
	if !ok {
		return no, false
	}
	return no.Combine(ir.Add, change)
}
