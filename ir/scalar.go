package ir

import "math"

// Evaluate returns an elementwise operation of floats and truth values, where t is the type of the result.
func (op Op) Evaluate(t Type, args ...float64) float64 {
	x := args[0]
	switch {
	case op == Where && x != 0:
		return args[1]
	case op == Where:
		return args[2]
	case op == Cast && t == Bool:
		return truth(x != 0)
	case op == Cast || op.OnlyMoves():
		return x
	case op.Arity() == 1:
		return unary[op](x)
	}
	return binaryFloat[op](x, args[1])
}

var unary = [...]func(float64) float64{
	Neg:      func(x float64) float64 { return -x },
	Abs:      math.Abs,
	Sign:     func(x float64) float64 { return truth(x > 0) - truth(x < 0) },
	Floor:    math.Floor,
	Sqrt:     math.Sqrt,
	Exp:      math.Exp,
	Log:      math.Log,
	Tanh:     math.Tanh,
	Sigmoid:  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	Softplus: func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
	Erf:      math.Erf,
	Sin:      math.Sin,
	Cos:      math.Cos,
	Excess:   func(float64) float64 { return 0 },
}

var binaryFloat = [...]func(x, y float64) float64{
	Add:       func(x, y float64) float64 { return x + y },
	Sub:       func(x, y float64) float64 { return x - y },
	Mul:       func(x, y float64) float64 { return x * y },
	Div:       func(x, y float64) float64 { return x / y },
	Max:       func(x, y float64) float64 { return max(x, y) },
	Min:       func(x, y float64) float64 { return min(x, y) },
	Rem:       math.Mod,
	Pow:       math.Pow,
	Nibbles:   nibbles,
	Less:      func(x, y float64) float64 { return truth(x < y) },
	LessEqual: func(x, y float64) float64 { return truth(x <= y) },
	Equal:     func(x, y float64) float64 { return truth(x == y) },
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
