package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/onnxpb"
)

// formula converts an operator of one tensor that is a short expression of it.
func formula(f func(x tensor) tensor) conversion {
	return single(func(n *node) tensor { return f(n.input(0)).rounded() })
}

func unary(op string) conversion { return formula(func(x tensor) tensor { return x.apply(op) }) }

// rounded makes a folded result what float32 arithmetic would have given.
func (t tensor) rounded() tensor {
	if t.kind == floatKind {
		return t.with(t.base.Rounded())
	}
	return t
}

// arithmetic converts an operator that combines its inputs two at a time.
func arithmetic(op string) conversion {
	return single(func(n *node) tensor {
		total := n.input(0)
		for _, x := range n.tensors()[1:] {
			total = total.apply(op, x).rounded()
		}
		return total
	})
}

func comparison(op string) conversion {
	return single(func(n *node) tensor { return n.input(0).apply(op, n.input(1)).as(boolKind) })
}

func relu(x tensor) tensor {
	if x.isInteger() {
		return x.by("maximum", 0)
	}
	return x.apply("relu")
}

func average(n *node) tensor {
	return arithmetic("+")(n)[0].(tensor).by("/", float64(len(n.inputs))).rounded()
}

func divide(n *node) tensor {
	if x := n.input(0); !x.kind.IsFloat() {
		return x.apply("quotient", n.input(1))
	}
	return n.input(0).apply("/", n.input(1)).rounded()
}

// modulo has the sign of the divisor, or with fmod that of the dividend.
func modulo(n *node) tensor {
	x, y := n.input(0), n.input(1)
	switch {
	case x.kind.IsFloat() && n.flag("fmod"):
		return x.apply("fmod", y)
	case x.kind.IsFloat():
		return x.apply("%", y)
	}
	rest := x.apply("-", divide(n).apply("*", y))
	if n.flag("fmod") || rest.base.Is(0) {
		return rest
	}
	return x.apply("%", y)
}

func power(n *node) tensor {
	const mostMultiplied = 64 // by **
	x, y := n.input(0), n.input(1)
	exponent, isUniform := y.base.Uniform()
	isNumber := isUniform && y.base.Is(exponent) && math.Abs(exponent) <= mostMultiplied && y.atoms.Len() == 1
	switch {
	case x.kind.IsFloat() && isNumber:
		return x.apply("**", y.cast(doubleKind)).rounded()
	case x.kind.IsFloat():
		return x.apply("power", y.cast(doubleKind)).rounded()
	case isNumber && exponent >= 0 && exponent == math.Trunc(exponent):
		return x.by("**", exponent).raised(y.rank())
	}
	whole := x.cast(int64Kind).apply("power", y.cast(int64Kind)).cast(x.kind)
	if !y.kind.IsFloat() {
		return whole
	}
	return y.apply("==", y.apply("floor")).where(whole, x.onFloats(func(x tensor) tensor { return x.apply("power", y) }))
}

// bitShift is of unsigned integers. A power of two that is too great wraps to 0, and so does the result.
func bitShift(n *node) tensor {
	x := n.input(0)
	factor := x.scalar(2).apply("power", n.input(1).by("minimum", float64(typeOf(x.kind).Bits())))
	if n.text("direction", "") == "LEFT" {
		return x.apply("*", factor)
	}
	return x.apply("quotient", factor)
}

func clip(n *node) tensor {
	x := n.input(0)
	low := x.scalar(n.float("min", math.Inf(-1)))
	high := x.scalar(n.float("max", math.Inf(1)))
	if n.has(1) {
		low = n.input(1).reshape(nil)
	}
	if n.has(2) {
		high = n.input(2).reshape(nil)
	}
	switch noLow, noHigh := low.base.Is(math.Inf(-1)), high.base.Is(math.Inf(1)); {
	case noLow || noHigh || x.isInteger():
		return x.apply("maximum", low).apply("minimum", high)
	case low.base.Is(0) && high.base.Is(6) && !x.base.IsConstant():
		return x.call("relu6")
	}
	return x.apply("clamp", low, high)
}

func isInf(n *node) tensor {
	x := n.input(0)
	above := x.by("==", math.Inf(1)).by("*", float64(n.int("detect_positive", 1)))
	return above.apply("+", x.by("==", math.Inf(-1)).by("*", float64(n.int("detect_negative", 1)))).as(boolKind)
}

// setting passes an attribute to a layer, which has a default of its own.
func (n *node) setting(attribute string, onnxDefault float64, name string, layerDefault float64) term.Arg {
	v := n.float(attribute, onnxDefault)
	return term.Number(name, v).Unless(float32(v) == float32(layerDefault))
}

func leakyRelu(n *node) tensor {
	return n.input(0).call("leaky_relu", n.setting("alpha", 0.01, "slope", 0.01))
}

// prelu uses the library's layer for one slope, or one for each channel.
func prelu(n *node) tensor {
	x, slope := n.input(0), n.input(1)
	slope = slope.raised(x.rank())
	varying := slope.long(slope.natural().order...)
	if f := x.frame(); slope.isKnown() && !x.isInteger() && x.rank() == slope.rank() && len(f.order) > 0 &&
		(len(varying) == 0 || slices.Equal(varying, f.order[:1]) && slope.size(varying[0]) == x.size(varying[0])) {
		y := x.in(f)
		weight := slope.merge(0, slope.rank()).whole()
		return f.tensor(y.Call("prelu", y.Shape, term.Flag("channels", len(varying) > 0), term.Weight("weight", weight)), x.kind)
	}
	return x.by(">", 0).where(x, x.apply("*", slope))
}

func elu(n *node) tensor { return n.input(0).call("elu", n.setting("alpha", 1, "alpha", 1)) }

func selu(n *node) tensor {
	return n.input(0).call("elu", n.setting("alpha", 1.6732632423543772, "alpha", 1)).by("*", n.float("gamma", 1.0507009873554805))
}

func celu(n *node) tensor {
	alpha := n.float("alpha", 1)
	x := n.input(0)
	return x.apply("relu").apply("+", x.by("minimum", 0).by("/", alpha).apply("exp").by("-", 1).by("*", alpha))
}

func gelu(n *node) tensor {
	approximate := n.text("approximate", "none")
	return n.input(0).call("gelu", term.Text("approximate", approximate).Unless(approximate == "none"))
}

func hardSigmoid(n *node) tensor {
	return n.input(0).call("hardsigmoid", n.setting("alpha", 0.2, "slope", 1.0/6), n.setting("beta", 0.5, "offset", 0.5))
}

func swish(n *node) tensor {
	x := n.input(0)
	return x.apply("*", x.by("*", n.float("alpha", 1)).apply("sigmoid"))
}

func thresholdedRelu(n *node) tensor {
	x := n.input(0)
	return x.by(">", n.float("alpha", 1)).where(x, x.scalar(0))
}

func shrink(n *node) tensor {
	return n.input(0).onFloats(func(x tensor) tensor {
		return x.apply("abs").by(">", n.float("lambd", 0.5)).where(x.apply("-", x.apply("sign").by("*", n.float("bias", 0))), x.scalar(0))
	})
}

func cast(n *node) []value {
	to := int32(n.int("to", 0))
	if l, ok := n.labels(); ok && to == int32(onnxpb.TensorProto_STRING) {
		return []value{l}
	}
	return []value{n.castTo(kindOf(to))}
}

func dropout(n *node) []value {
	if n.number(2, "training_mode", 0) != 0 && n.number(1, "the ratio", 0.5) != 0 {
		panic(term.Refusal("training_mode draws random numbers; export the model for inference"))
	}
	x := n.input(0)
	return []value{x, filled(n.b.Scalar(1), x.shape(), boolKind)}
}
