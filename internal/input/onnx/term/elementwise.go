package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// primitives holds the elementwise operators and layers that ir defines. Some are only for integers.
var primitives = map[string]ir.Op{
	"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "quotient": ir.Div, "==": ir.Equal, "<": ir.Less, "<=": ir.LessEqual,
	"maximum": ir.Max, "minimum": ir.Min, "where": ir.Where, "neg": ir.Neg, "abs": ir.Abs, "sign": ir.Sign, "floor": ir.Floor,
	"sqrt": ir.Sqrt, "exp": ir.Exp, "log": ir.Log, "erf": ir.Erf, "sin": ir.Sin, "cos": ir.Cos, "tanh": ir.Tanh,
	"sigmoid": ir.Sigmoid, "softplus": ir.Softplus, "**": ir.Pow, "power": ir.Pow, "fmod": ir.Rem,
	"bitwise_and": ir.And, "bitwise_xor": ir.Xor,
}

// functions holds all that fold, for floats.
var functions = withPrimitives(map[string]func([]float64) float64{
	"!=":         func(x []float64) float64 { return 1 - ir.Equal.Evaluate(ir.Float, x...) },
	">":          func(x []float64) float64 { return ir.Less.Evaluate(ir.Float, x[1], x[0]) },
	">=":         func(x []float64) float64 { return ir.LessEqual.Evaluate(ir.Float, x[1], x[0]) },
	"is_missing": func(x []float64) float64 { return 1 - ir.Equal.Evaluate(ir.Float, x[0], x[0]) },
	"ceil":       func(x []float64) float64 { return math.Ceil(x[0]) },
	"trunc":      func(x []float64) float64 { return math.Trunc(x[0]) },
	"round":      func(x []float64) float64 { return math.RoundToEven(x[0]) },
	"relu":       func(x []float64) float64 { return max(x[0], 0) },
	"clamp":      func(x []float64) float64 { return min(max(x[0], x[1]), x[2]) },
})

func withPrimitives(functions map[string]func([]float64) float64) map[string]func([]float64) float64 {
	for name, op := range primitives {
		functions[name] = func(x []float64) float64 { return op.Evaluate(ir.Float, x...) }
	}
	return functions
}

// neutral holds the second operands that leave the first as it is.
var neutral = map[string]float64{
	"+": 0, "-": 0, "*": 1, "/": 1, "**": 1, "quotient": 1, "maximum": math.Inf(-1), "minimum": math.Inf(1),
}

func commutes(op string) bool { return op == "+" || op == "*" || op == "maximum" || op == "minimum" }

// Apply performs an elementwise operator or layer on x and others, which broadcast against each other.
func (x *Term) Apply(op string, others ...*Term) *Term { return x.ApplyAs(ir.Float, op, others...) }

// ApplyAs is Apply in an integer type, though no operand may have that yet.
func (x *Term) ApplyAs(least ir.Type, op string, others ...*Term) *Term {
	operands := append([]*Term{x}, others...)
	shape := commonShape(operands)
	common := commonType(op, least, operands)
	if shape.Varies() { // no constant has such a shape, so fold the numbers alone
		if numbers := repeatedNumbers(operands); numbers != nil {
			return numbers[0].ApplyAs(least, op, numbers[1:]...).Broadcast(shape)
		}
	}
	for i := range operands {
		operands = lighten(operands, i, shape)
	}
	if commutes(op) && operands[0].IsConstant() && operands[1].isComputed() {
		slices.Reverse(operands)
	}
	if same := unchanged(op, operands); same != nil {
		return same.Broadcast(shape)
	}
	if op == "*" && operands[0] == operands[1] && operands[0].isComputed() {
		op = "**"
		operands[1] = x.b.Scalar(2)
	}
	t := Term{op: op, Shape: shape, Type: common}
	for _, operand := range operands {
		t.args = append(t.args, Operand("", operand))
	}
	return recognise(x.b.add(t, func() elements { return listed(x.b.foldElementwise(op, common, shape, operands)) }))
}

// repeatedNumbers returns the one number that each operand is throughout, or nil.
func repeatedNumbers(operands []*Term) (numbers []*Term) {
	for _, x := range operands {
		value, isUniform := x.Uniform()
		if !isUniform || !x.Is(value) {
			return nil
		}
		numbers = append(numbers, x.like(value))
	}
	return numbers
}

// unchanged returns the operand that an operation gives back as it is, or nil.
func unchanged(op string, operands []*Term) *Term {
	if value, ok := neutral[op]; ok && operands[1].Is(value) {
		return operands[0]
	}
	switch {
	case op == "where" && operands[0].Is(1):
		return operands[1]
	case op == "where" && operands[0].Is(0):
		return operands[2]
	}
	return nil
}

// lighten replaces an operand by the least that broadcasts to the same result.
func lighten(operands []*Term, i int, shape ir.Shape) []*Term {
	x := operands[i]
	value, isUniform := x.Uniform()
	switch {
	case isUniform && x.Is(value):
		x = x.like(value)
	case x.op == "broadcast", x.op == "reshape" && x.operand(0).Shape.Equal(x.Shape[max(len(x.Shape)-len(x.operand(0).Shape), 0):]):
		x = x.operand(0)
	case x.IsConstant():
		for len(x.Shape) > 0 && x.Shape[0].IsUnit() {
			x = x.Reshape(x.Shape[1:])
		}
	}
	if lighter := slices.Replace(slices.Clone(operands), i, i+1, x); commonShape(lighter).Equal(shape) {
		return lighter
	}
	return operands
}

func commonShape(operands []*Term) (common ir.Shape) {
	for _, x := range operands {
		wider, ok := common.Common(x.Shape)
		if !ok {
			panic(Refusef("the shapes [%s] and [%s] do not match", x.b.Sizes(common).text, x.b.Sizes(x.Shape).text))
		}
		common = wider
	}
	return common
}

func (b *Builder) foldElementwise(op string, common ir.Type, shape ir.Shape, operands []*Term) []float64 {
	if functions[op] == nil && !common.IsInteger() {
		return nil
	}
	stretched := make([]elements, len(operands))
	for k, x := range operands {
		stretched[k] = x.values
		if x.values.count != shape.Len() {
			stretched[k] = x.values.strided(shape, 0, stretchSteps(x.Shape, len(shape)))
		}
	}
	values := make([]float64, shape.Len())
	arguments := make([]float64, len(operands))
	for i := range values {
		for k := range arguments {
			arguments[k] = stretched[k].at(i)
		}
		var ok bool
		if !slices.ContainsFunc(arguments, isOpen) {
			values[i] = b.foldNumbers(op, common, arguments)
		} else if values[i], ok = b.foldOpen(op, arguments); !ok {
			return nil
		}
	}
	return values
}

// foldNumbers performs an elementwise operation on elements that are no open sizes. It may change them.
func (b *Builder) foldNumbers(op string, common ir.Type, elements []float64) float64 {
	if common.IsInteger() {
		return b.foldIntegers(op, common, elements)
	}
	for k, element := range elements {
		elements[k] = b.Number(element)
	}
	return functions[op](elements)
}
