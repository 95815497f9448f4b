package elaborate

import (
	"math"

	"github.com/netc/netc/ir"
)

var operators = map[string]ir.Op{
	"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "<": ir.Less, "<=": ir.LessEqual, "==": ir.Equal,
}

func (p *pass) operate(op string, a, b value) value {
	stopAtPoison(a, b)
	switch op {
	case ">":
		return p.operate("<", b, a)
	case ">=":
		return p.operate("<=", b, a)
	case "==":
		if is[none](a) || is[none](b) || !is[tensor](a) && !is[tensor](b) {
			return boolean(p.equal(a, b))
		}
	case "!=":
		if same, ok := p.operate("==", a, b).(boolean); ok {
			return !same
		}
		return tensor{Node: p.g.Cast(p.apply(ir.Sub, number(1), p.operate("==", a, b)).(tensor).Node, ir.Bool)}
	case "**":
		return p.pairwise(a, b, p.power)
	case "%":
		return p.pairwise(a, b, func(a, b value) value {
			p.spend(1)
			return p.apply(ir.Sub, a, p.apply(ir.Mul, b, p.apply(ir.Floor, p.apply(ir.Div, a, b))))
		})
	}
	return p.apply(operators[op], a, b)
}

func (p *pass) negate(v value) value {
	if is[tensor](v) {
		return p.apply(ir.Neg, v)
	}
	return p.apply(ir.Sub, number(0), v) // no negative zero, and indices take it
}

// pairwise combines lists item by item, repeating what is not a list. Beside a tensor, a list is a tensor.
func (p *pass) pairwise(a, b value, combine func(a, b value) value) value {
	x, aIsList := a.(list)
	y, bIsList := b.(list)
	if !aIsList && !bIsList || is[tensor](a) || is[tensor](b) {
		return combine(a, b)
	}
	if aIsList && bIsList && len(x) != len(y) {
		panic(failf("the lists %s and %s differ in length", a, b))
	}
	result := p.newList(max(len(x), len(y)))
	p.deepen()
	for i := range result {
		if aIsList {
			a = x[i]
		}
		if bIsList {
			b = y[i]
		}
		result[i] = p.pairwise(a, b, combine)
	}
	p.depth--
	return result
}

// apply performs an elementwise primitive of one or two operands, at compile time if it can.
func (p *pass) apply(op ir.Op, operands ...value) value {
	return p.pairwise(operands[0], operands[len(operands)-1], func(a, b value) value {
		x, aIsNumber := a.(number)
		y, bIsNumber := b.(number)
		switch {
		case aIsNumber && bIsNumber:
			return fold(op, x, y)
		case is[*index](a) || is[*index](b):
			return combineIndices(op, a, b)
		case is[length](a) || is[length](b):
			if result, ok := combineLengths(op, a, b); ok {
				return result
			}
		}
		p.spend(callSteps)
		nodes := make([]*ir.Node, len(operands))
		for i, operand := range []value{a, b}[:len(operands)] {
			if t := p.asTensor(operand, "an operand"); op.IsComparison() {
				nodes[i] = p.g.Cast(t.Node, ir.Float)
			} else {
				nodes[i] = p.real(t).Node
			}
		}
		return tensor{Node: p.elementwise(op, nodes...)}
	})
}

func fold(op ir.Op, x, y number) value {
	result := op.Evaluate(ir.Float, float64(x), float64(y))
	switch {
	case op.IsComparison():
		return boolean(result != 0)
	case op == ir.Div && y == 0:
		panic(failf("division by zero"))
	}
	return defined(result)
}

func defined(result float64) number {
	if math.IsNaN(result) {
		panic(failf("the result is not a number"))
	}
	return number(result)
}

func (p *pass) power(base, exponent value) value {
	const mostMultiplied = 64
	x, baseIsNumber := base.(number)
	n, exponentIsNumber := exponent.(number)
	switch {
	case baseIsNumber && exponentIsNumber:
		return defined(math.Pow(float64(x), float64(n)))
	case !exponentIsNumber:
		return p.apply(ir.Exp, p.apply(ir.Mul, exponent, p.apply(ir.Log, base)))
	case n < 0:
		return p.apply(ir.Div, number(1), p.power(base, -n))
	case n == 0:
		return tensor{Node: p.g.Splat(p.real(p.asTensor(base, "an operand")).Node, 1)}
	case n == 0.5:
		return p.apply(ir.Sqrt, base)
	case n == 1:
		return base
	case isWhole(float64(n)) && n <= mostMultiplied:
		half := p.power(base, number(int(n)/2))
		if square := p.apply(ir.Mul, half, half); int(n)%2 == 0 {
			return square
		}
		return p.apply(ir.Mul, p.apply(ir.Mul, half, half), base)
	}
	// The logarithm must not see a zero, or its gradient would be NaN.
	isZero := p.apply(ir.Equal, base, number(0))
	logarithm := p.apply(ir.Log, p.where(isZero, number(1), base))
	return p.where(isZero, number(0), p.apply(ir.Exp, p.apply(ir.Mul, n, logarithm)))
}

func (p *pass) where(condition, yes, no value) value {
	if holds, ok := condition.(boolean); ok && bool(holds) {
		return yes
	} else if ok {
		return no
	}
	test := p.g.Cast(p.asTensor(condition, "the condition").Node, ir.Bool)
	a, b := p.real(p.asTensor(yes, "a choice")), p.real(p.asTensor(no, "a choice"))
	return tensor{Node: p.elementwise(ir.Where, test, a.Node, b.Node)}
}
