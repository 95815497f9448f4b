package term

import (
	"math"
	"slices"

	"github.com/netc/netc/ir"
)

// functions holds the elementwise operators and layers that fold.
var functions = map[string]func([]float64) float64{
	"+": primitive(ir.Add), "-": primitive(ir.Sub), "*": primitive(ir.Mul), "/": primitive(ir.Div),
	"==": primitive(ir.Equal), "<": primitive(ir.Less), "<=": primitive(ir.LessEqual),
	"maximum": primitive(ir.Max), "minimum": primitive(ir.Min), "where": primitive(ir.Where),
	"neg": primitive(ir.Neg), "abs": primitive(ir.Abs), "sign": primitive(ir.Sign), "floor": primitive(ir.Floor),
	"sqrt": primitive(ir.Sqrt), "exp": primitive(ir.Exp), "log": primitive(ir.Log), "erf": primitive(ir.Erf),
	"sin": primitive(ir.Sin), "cos": primitive(ir.Cos), "tanh": primitive(ir.Tanh), "sigmoid": primitive(ir.Sigmoid),
	"softplus":   primitive(ir.Softplus),
	"!=":         func(x []float64) float64 { return 1 - ir.Equal.Evaluate(ir.Float, x...) },
	">":          func(x []float64) float64 { return ir.Less.Evaluate(ir.Float, x[1], x[0]) },
	">=":         func(x []float64) float64 { return ir.LessEqual.Evaluate(ir.Float, x[1], x[0]) },
	"is_missing": func(x []float64) float64 { return 1 - ir.Equal.Evaluate(ir.Float, x[0], x[0]) },
	"**":         func(x []float64) float64 { return math.Pow(x[0], x[1]) },
	"power":      func(x []float64) float64 { return math.Pow(x[0], x[1]) },
	"ceil":       func(x []float64) float64 { return math.Ceil(x[0]) },
	"trunc":      func(x []float64) float64 { return math.Trunc(x[0]) },
	"round":      func(x []float64) float64 { return math.RoundToEven(x[0]) },
	"quotient":   func(x []float64) float64 { return math.Trunc(x[0] / x[1]) },
	"relu":       func(x []float64) float64 { return max(x[0], 0) },
	"clamp":      func(x []float64) float64 { return min(max(x[0], x[1]), x[2]) },
}

func primitive(op ir.Op) func([]float64) float64 {
	return func(x []float64) float64 { return op.Evaluate(ir.Float, x...) }
}

// neutral holds the second operands that leave the first as it is.
var neutral = map[string]float64{
	"+": 0, "-": 0, "*": 1, "/": 1, "**": 1, "quotient": 1, "maximum": math.Inf(-1), "minimum": math.Inf(1),
}

func commutes(op string) bool { return op == "+" || op == "*" || op == "maximum" || op == "minimum" }

// Apply performs an elementwise operator or layer on x and others, which broadcast against each other.
func (x *Term) Apply(op string, others ...*Term) *Term {
	operands := append([]*Term{x}, others...)
	shape := commonShape(operands)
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
		op, operands[1] = "**", x.b.Scalar(2)
	}
	t := Term{op: op, Shape: shape}
	for _, operand := range operands {
		t.args = append(t.args, Operand("", operand))
	}
	return recognise(x.b.add(t, func() elements { return listed(x.b.foldElementwise(op, shape, operands)) }))
}

// With is Apply for others that are numbers.
func (x *Term) With(op string, numbers ...float64) *Term {
	others := make([]*Term, len(numbers))
	for i, n := range numbers {
		others[i] = x.b.Scalar(n)
	}
	return x.Apply(op, others...)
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
		x = x.b.Scalar(value)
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

func (b *Builder) foldElementwise(op string, shape ir.Shape, operands []*Term) []float64 {
	function := functions[op]
	if function == nil {
		return nil
	}
	stretched := make([]elements, len(operands))
	for k, x := range operands {
		if stretched[k] = x.values; x.values.count != shape.Len() {
			stretched[k] = x.values.strided(shape, 0, stretchSteps(x.Shape, len(shape)))
		}
	}
	values, arguments := make([]float64, shape.Len()), make([]float64, len(operands))
	for i := range values {
		for k := range arguments {
			arguments[k] = stretched[k].at(i)
		}
		var ok bool
		if !slices.ContainsFunc(arguments, isOpen) {
			values[i] = function(arguments)
		} else if values[i], ok = b.foldSizes(op, arguments); !ok {
			return nil
		}
	}
	return values
}
