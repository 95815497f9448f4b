package elaborate

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate/internal/budget"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/shapes"
)

var operators = map[string]ir.Op{
	"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "<": ir.Less, "<=": ir.LessEqual, "==": ir.Equal,
}

func (e *elaborator) operate(op string, a, b value) value {
	stopAtPoison(a, b)
	switch op {
	case ">":
		return e.operate("<", b, a)
	case ">=":
		return e.operate("<=", b, a)
	case "==":
		if is[none](a) || is[none](b) || !is[tensor](a) && !is[tensor](b) {
			return boolean(e.equal(a, b))
		}
	case "!=":
		same := e.operate("==", a, b)
		if known, ok := same.(boolean); ok {
			return !known
		}
		return tensor{Node: e.g.Cast(e.apply(ir.Sub, number(1), same).(tensor).Node, ir.Bool)}
	case "**":
		return e.pairwise(a, b, e.power)
	case "%":
		return e.pairwise(a, b, e.modulo)
	}
	return e.apply(operators[op], a, b)
}

func (e *elaborator) negate(v value) value {
	if is[tensor](v) {
		return e.apply(ir.Neg, v)
	}
	return e.apply(ir.Sub, number(0), v) // no negative zero, and indices take it
}

// apply performs an elementwise primitive of one or two operands, at compile time if it can.
func (e *elaborator) apply(op ir.Op, operands ...value) value {
	return e.pairwise(operands[0], operands[len(operands)-1], func(a, b value) value {
		x, aIsNumber := a.(number)
		y, bIsNumber := b.(number)
		switch {
		case aIsNumber && bIsNumber:
			return fold(op, x, y)
		case is[*index](a) || is[*index](b):
			return combineIndices(op, a, b)
		case is[length](a) || is[length](b):
			if result, ok := e.combineLengths(op, a, b); ok {
				return result
			}
		}
		return e.applyToTensors(op, []value{a, b}[:len(operands)])
	})
}

func (e *elaborator) applyToTensors(op ir.Op, operands []value) tensor {
	e.budget.Spend(budget.Call)
	switch {
	case op.IsComparison():
		return tensor{Node: e.build.Elementwise(op, e.asCompared(operands...)...)}
	case op == ir.Floor && isInteger(operands[0]):
		return operands[0].(tensor)
	case op.TakesIntegers() && op != ir.Div:
		return tensor{Node: e.build.Elementwise(op, e.asOperands("an operand", operands...)...)}
	}
	nodes := make([]*ir.Node, len(operands))
	for i, operand := range operands {
		nodes[i] = e.asReal(operand, "an operand").Node
	}
	return tensor{Node: e.build.Elementwise(op, nodes...)}
}

func fold(op ir.Op, x, y number) value {
	result := op.Evaluate(ir.Float, float64(x), float64(y))
	switch {
	case op.IsComparison():
		return boolean(result != 0)
	case (op == ir.Div || op == ir.Rem) && y == 0:
		panic(fault.Newf("division by zero"))
	}
	return defined(result)
}

func defined(result float64) number {
	if math.IsNaN(result) {
		panic(fault.Newf("the result is not a number"))
	}
	return number(result)
}

// combineLengths performs an operation on lengths and whole numbers, if a length or a number can hold the result.
func (e *elaborator) combineLengths(op ir.Op, a, b value) (value, bool) {
	x, xFits := fractionOf(a)
	y, yFits := fractionOf(b)
	if !xFits || !yFits {
		return nil, false
	}
	result, ok := e.lengths.Combine(op, x, y)
	if result.IsConstant() {
		return number(result.Size) / number(result.Divisor), ok
	}
	return result, ok
}

func fractionOf(v value) (shapes.Fraction, bool) {
	if n, ok := v.(number); ok && n.isWhole() && max(n, -n) <= ir.MaxElements {
		return shapes.Fraction{Dim: ir.Dim{Size: int(n)}, Divisor: 1}, true
	}
	l, ok := v.(length)
	return l, ok
}

// modulo has the sign of b, as in Python.
func (e *elaborator) modulo(a, b value) value {
	e.budget.Spend(1)
	if _, ok := e.commonInteger(a, b); ok {
		return e.integerModulo(a, b)
	}
	if (is[length](a) || is[*index](a)) && !e.isFractional(b) { // a size may come of it
		return e.apply(ir.Sub, a, e.apply(ir.Mul, b, e.apply(ir.Floor, e.apply(ir.Div, a, b))))
	}
	rest := e.fmod(a, b)
	signsDiffer := e.apply(ir.Less, e.apply(ir.Mul, rest, e.apply(ir.Sign, b)), number(0))
	if signsDiffer == boolean(false) {
		return e.apply(ir.Add, rest, number(0)) // no negative zero
	}
	return e.where(signsDiffer, e.apply(ir.Add, rest, b), rest)
}

// fmod has the sign of a. The remainder of a tensor turns on the last digit of b, so the graph holds the b that kernels use.
func (e *elaborator) fmod(a, b value) value {
	if _, ok := e.commonInteger(a, b); ok {
		return e.apply(ir.Sub, a, e.apply(ir.Mul, b, e.onIntegers(ir.Div, a, b)))
	}
	if is[tensor](a) {
		b = e.pairwise(b, none{}, func(divisor, _ value) value {
			if n, ok := divisor.(number); ok {
				return number(float32(n))
			}
			return divisor
		})
	}
	return e.apply(ir.Rem, a, b)
}

func (e *elaborator) power(base, exponent value) value {
	const mostMultiplied = 64
	x, baseIsNumber := base.(number)
	n, exponentIsNumber := exponent.(number)
	switch {
	case baseIsNumber && exponentIsNumber:
		return defined(math.Pow(float64(x), float64(n)))
	case !exponentIsNumber:
	case n == -0.5:
		return e.apply(ir.Div, number(1), e.apply(ir.Sqrt, base))
	case n < 0 && n.isWhole():
		return e.power(e.apply(ir.Div, number(1), base), -n)
	case n == 0:
		return tensor{Node: e.g.Splat(e.asQuantity(base, "an operand").Node, 1)}
	case n == 0.5:
		return e.apply(ir.Sqrt, base)
	case n == 1:
		return base
	case n.isWhole() && (n <= mostMultiplied || isInteger(base) && n <= ir.MaxElements):
		half := e.power(base, number(int(n)/2))
		square := e.apply(ir.Mul, half, half)
		if int(n)%2 == 0 {
			return square
		}
		return e.apply(ir.Mul, square, base)
	}
	return e.apply(ir.Pow, base, exponent)
}

func (e *elaborator) where(condition, yes, no value) value {
	switch condition {
	case boolean(true):
		return yes
	case boolean(false):
		return no
	}
	test := e.g.Cast(e.asTensor(condition, "the condition").Node, ir.Bool)
	choices := e.asOperands("a choice", yes, no)
	return tensor{Node: e.build.Elementwise(ir.Where, test, choices[0], choices[1])}
}
