package term

import (
	"math"
	"slices"
)

// Interval holds the numbers from Low to High.
type Interval struct{ Low, High float64 }

// Unbounded holds every number.
var Unbounded = Interval{math.Inf(-1), math.Inf(1)}

// Hull returns the least interval that holds some numbers, or Unbounded if one is NaN.
func Hull(numbers ...float64) Interval {
	if len(numbers) == 0 || slices.ContainsFunc(numbers, math.IsNaN) {
		return Unbounded
	}
	return Interval{slices.Min(numbers), slices.Max(numbers)}
}

// Union returns the least interval that holds both.
func (a Interval) Union(b Interval) Interval { return Hull(a.Low, a.High, b.Low, b.High) }

// Intersect returns what both hold.
func (a Interval) Intersect(b Interval) Interval {
	return Interval{max(a.Low, b.Low), min(a.High, b.High)}
}

// Magnitude returns the greatest absolute value.
func (a Interval) Magnitude() float64 { return max(-a.Low, a.High) }

// Within records that x lies in an interval, which intervals of its parts cannot show, and returns it.
func (x *Term) Within(known Interval) *Term {
	x.within = &known
	return x
}

// corners returns the interval of an elementwise function that only rises or only falls with each argument.
func corners(op string, args ...Interval) Interval {
	var results []float64
	for corner := range 1 << len(args) {
		point := make([]float64, len(args))
		for i, a := range args {
			point[i] = [...]float64{a.Low, a.High}[corner>>i&1]
		}
		results = append(results, functions[op](point))
	}
	return Hull(results...)
}

// totals returns the interval of the sums of up to count numbers from a.
func (a Interval) totals(count int) Interval { return corners("*", a, Interval{1, float64(count)}) }

// interval returns what x lies in, given the same for its operands.
func (x *Term) interval(of func(*Term) Interval) Interval {
	arg := func(i int) Interval { return of(x.operand(i)) }
	all := func() (args []Interval) {
		for _, operand := range x.operands() {
			args = append(args, of(operand))
		}
		return args
	}
	switch x.op {
	case opConstant:
		return x.valuesInterval()
	case opExample: // it cancels, or else it is refused
		return Interval{}
	case "positions":
		return Interval{0, float64(x.Shape.Len() - 1)}
	case "argmax":
		return Interval{0, float64(x.classes - 1)}
	case "top_indices":
		return Interval{0, float64(x.operand(0).lastSize() - 1)}
	case "==", "!=", "<", "<=", ">", ">=", "is_missing", "softmax", "hardsigmoid":
		return Interval{0, 1}
	case "relu6":
		return Interval{0, 6}
	case "abs":
		return Interval{0, arg(0).Magnitude()}
	case "/", "quotient":
		if divisor := arg(1); divisor.Low > 0 || divisor.High < 0 {
			return corners(x.op, arg(0), divisor)
		} else if x.op == "quotient" {
			return corners("*", arg(0), corners("sign", divisor)).Union(Interval{})
		}
	case "**", "power":
		base, exponent := arg(0), arg(1)
		if base.Low > 0 || base.Low == 0 && exponent.Low >= 0 {
			return corners(x.op, base, exponent)
		} else if most := math.Pow(max(base.Magnitude(), 1), exponent.High); exponent.Low >= 0 {
			return Interval{-most, most}
		}
	case "+", "-", "*", "maximum", "minimum", "clamp", "neg", "relu", "sign", "floor", "ceil", "trunc", "round",
		"sqrt", "exp", "log", "erf", "tanh", "sigmoid", "softplus":
		return corners(x.op, all()...)
	case "where": // as_class is exported as where(0 <= y, minimum(y, last), 0)
		test, yes := x.operand(0), x.operand(1)
		if test.op == "<=" && test.operand(0).Is(0) && yes.op == "minimum" && yes.operand(0) == test.operand(1) {
			return corners("minimum", corners("relu", of(yes.operand(0))), of(yes.operand(1))).Union(arg(2))
		}
	case "mean":
		return arg(0)
	case "sum", "cumsum":
		return arg(0).totals(x.operand(0).Shape.Pick(x.axes).Len())
	case "dense", "matmul":
		return corners("*", arg(0), of(x.factor())).totals(x.operand(0).lastSize())
	case "put_along":
		if x.combines("add") {
			return arg(0).Union(corners("+", arg(0), arg(2).totals(x.operand(2).Shape.Len())))
		}
	}
	chosen := x.choices()
	if chosen == nil {
		return Unbounded
	}
	result := of(chosen[0])
	for _, operand := range chosen[1:] {
		result = result.Union(of(operand))
	}
	return result
}

func (x *Term) valuesInterval() Interval {
	if x.IsKnown() {
		if x.values.count == 0 {
			return Hull()
		}
		hull := Hull(x.values.at(0))
		for i := range x.values.count {
			hull = hull.Union(Hull(x.values.at(i)))
		}
		return hull
	}
	var ends []float64
	for _, v := range x.Values() {
		if size, _ := x.b.Size(v); isOpen(v) {
			low, _ := size.span()
			ends, v = append(ends, low), float64(size.Size)
		}
		ends = append(ends, v)
	}
	return Hull(ends...)
}

// choices returns the tensors from which each element of x is copied, or nil if x computes new ones.
func (x *Term) choices() []*Term {
	switch x.op {
	case "reshape", "transpose", "broadcast", opSlice, "strided", "take", "take_along", "float", opElement, "amax", "min", "maxpool", "upsample":
		return x.operands()[:1]
	case "concat":
		return x.operands()
	case "where":
		return x.operands()[1:]
	case opSequence:
		return []*Term{x.operand(0).scan.results[x.item]}
	case "embedding":
		return []*Term{x.weight("weight")}
	case "pad":
		if x.named("value") == (Arg{}) {
			return []*Term{x.operand(0), x.b.Scalar(0)}
		}
	case "put_along":
		if !x.combines("add") && !x.combines("mul") {
			return []*Term{x.operand(0), x.operand(2)}
		}
	}
	return nil
}

func (x *Term) lastSize() int { return x.Shape[len(x.Shape)-1].Size }

// factor returns what a dense or a matmul multiplies by.
func (x *Term) factor() *Term {
	if x.op == "dense" {
		return x.weight("weight")
	}
	return x.operand(1)
}

func (x *Term) combines(how string) bool { return x.named("combine") == Text("combine", how) }
