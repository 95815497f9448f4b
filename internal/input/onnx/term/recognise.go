package term

import (
	"math"
	"slices"
)

// tolerance is how far apart, in proportion, two float32 spellings of one number may be.
const tolerance = 1e-6

// recognise returns the call of a layer without weights that t spells out, or else t.
func recognise(t *Term) *Term {
	if t.Type.IsInteger() {
		return t
	}
	for _, rule := range []func(*Term) *Term{asActivation, asMean, asVariance, asZScore, asSoftmax, asMissing} {
		if found := rule(t); found != nil && found.Shape.Equal(t.Shape) {
			return found
		}
	}
	return t
}

// asMissing finds the negation of x == x. Only is_missing lets an input be NaN.
func asMissing(t *Term) *Term {
	isNegation := t.op == "<" && t.operand(1).Is(1) || t.op == "==" && t.operand(1).Is(0)
	if !isNegation {
		return nil
	}
	if test := t.operand(0); test.op == "==" && test.operand(0) == test.operand(1) {
		return test.operand(0).Apply("is_missing")
	}
	return nil
}

// activations are the smooth functions that exporters spell out, each in many orders.
var activations = []struct {
	layer  string
	option Arg
	at     func(x float64) float64
}{
	{"gelu", Arg{}, func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) }},
	{"gelu", Text("approximate", "tanh"), func(x float64) float64 {
		return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
	}},
	{"silu", Arg{}, func(x float64) float64 { return x / (1 + math.Exp(-x)) }},
	{"mish", Arg{}, func(x float64) float64 { return x * math.Tanh(math.Log1p(math.Exp(x))) }},
}

var (
	smooth = []string{"+", "-", "*", "/", "**", "neg", "exp", "erf", "tanh", "sigmoid", "softplus"}
	probes = []float64{0.7, -1.3, 2.1, -2.9, 0.1, -0.3, 1.1, -0.6, 1.6, -1.9, 3.7, -4.3, 6.1, -7.9, 13, -21, 300, -300}
)

// asActivation compares values, not spellings: a short formula of smooth functions that agrees with an activation at
// every probe is that activation.
func asActivation(t *Term) *Term {
	if t.op != "*" && t.op != "/" {
		return nil
	}
	const nearest = 12
	sources := t.operands()
	for i := 0; i < min(len(sources), nearest); i++ {
		source := sources[i]
		if slices.Contains(smooth, source.op) {
			sources = append(sources, source.operands()...)
		}
		for _, a := range activations {
			differs := func(x float64) bool {
				steps := 64
				return !(math.Abs(t.at(source, x, &steps)-a.at(x)) <= tolerance*math.Abs(x))
			}
			if !slices.ContainsFunc(probes, differs) {
				return source.Call(a.layer, source.Shape, a.option)
			}
		}
	}
	return nil
}

// at returns x where source has a value, or NaN unless it is a smooth function of that alone, within some steps.
func (x *Term) at(source *Term, value float64, steps *int) float64 {
	if n, ok := x.number(); ok {
		return n
	}
	if x == source {
		return value
	}
	*steps--
	if *steps < 0 || !slices.Contains(smooth, x.op) {
		*steps = 0
		return math.NaN()
	}
	var elements []float64
	for _, operand := range x.operands() {
		elements = append(elements, operand.at(source, value, steps))
		if math.IsNaN(elements[len(elements)-1]) {
			return math.NaN()
		}
	}
	return functions[x.op](elements)
}

// asMean recognises a sum over its count.
func asMean(t *Term) *Term {
	scale := 1.0
	total := t.unscaled(&scale)
	if total == t || total.op != "sum" {
		return nil
	}
	x := total.operand(0)
	if summed := x.Shape.Pick(total.axes); summed.Varies() || math.Abs(scale*float64(summed.Len())-1) > tolerance {
		return nil
	}
	return x.Reduce("mean", total.axes)
}

// asVariance recognises mean((x - mean(x))²) and mean(x²) - mean(x)², which may be held above 0.
func asVariance(t *Term) *Term {
	switch {
	case t.op == "maximum" && t.operand(0).op == "variance" && t.operand(1).Is(0):
		return t.operand(0)
	case t.op == "mean" && t.operand(0).isSquare():
		if x := t.operand(0).operand(0).uncentred("mean", t.axes); x != nil {
			return x.Reduce("variance", t.axes)
		}
	case t.op == "-" && t.operand(0).op == "mean" && t.operand(0).operand(0).isSquare() && t.operand(1).isSquare():
		x := t.operand(0).operand(0).operand(0)
		axes := t.operand(0).axes
		if t.operand(1).operand(0).reduces("mean", x, axes) {
			return x.Reduce("variance", axes)
		}
	}
	return nil
}

func (x *Term) isSquare() bool { return x.op == "**" && x.operand(1).Is(2) }

func (x *Term) reduces(layer string, operand *Term, axes []int) bool {
	return x.op == layer && x.operand(0) == operand && slices.Equal(x.axes, axes)
}

// uncentred returns the y for which x is y - layer(y, axes), or nil.
func (x *Term) uncentred(layer string, axes []int) *Term {
	if x.op == "-" && x.operand(1).reduces(layer, x.operand(0), axes) {
		return x.operand(0)
	}
	return nil
}

// asZScore recognises (x - mean(x)) / sqrt(variance(x) + epsilon), also as a product with the inverse.
func asZScore(t *Term) *Term {
	switch t.op {
	case "/":
		return zScore(t.operand(0), t.operand(1))
	case "*":
		centred, factor := t.operand(0), t.operand(1)
		if centred.op != "-" {
			centred, factor = factor, centred
		}
		if factor.isInverse() {
			return zScore(centred, factor.operand(1))
		}
		if factor.op == "*" && factor.operand(0).isInverse() {
			if y := zScore(centred, factor.operand(0).operand(1)); y != nil {
				return y.Apply("*", factor.operand(1))
			}
		}
	case "+": // TensorFlow's x * factor + (shift - mean(x) * factor)
		scaled, rest := t.operand(0), t.operand(1)
		if scaled.op == "*" && rest.op == "-" && rest.operand(1).op == "*" {
			x := scaled.operand(0)
			factor := scaled.operand(1)
			average := rest.operand(1).operand(0)
			if rest.operand(1).operand(1) == factor && average.reduces("mean", x, average.axes) {
				return x.Apply("-", average).Apply("*", factor).Apply("+", rest.operand(0))
			}
		}
	}
	return nil
}

func (x *Term) isInverse() bool { return x.op == "/" && x.operand(0).Is(1) }

func zScore(centred, deviation *Term) *Term {
	if deviation.op != "sqrt" || deviation.operand(0).op != "+" {
		return nil
	}
	variance := deviation.operand(0).operand(0)
	epsilon, ok := deviation.operand(0).operand(1).number()
	if !ok || variance.op != "variance" || centred.uncentred("mean", variance.axes) != variance.operand(0) {
		return nil
	}
	return variance.operand(0).Along("z_score", variance.axes, Epsilon(epsilon))
}

// asSoftmax recognises exp(x) / sum(exp(x)), where x may have had its greatest element taken off.
func asSoftmax(t *Term) *Term {
	if t.op != "/" || t.operand(0).op != "exp" {
		return nil
	}
	odds := t.operand(0)
	axes := t.operand(1).axes
	if len(axes) != 1 || !t.operand(1).reduces("sum", odds, axes) {
		return nil
	}
	if x := odds.operand(0).uncentred("amax", axes); x != nil {
		return x.Along("softmax", axes)
	}
	return odds.operand(0).Along("softmax", axes)
}
