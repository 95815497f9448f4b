package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/dag"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

// fuser replaces groups of elementary operators with the one operator that engines know them as.
type fuser struct {
	*builder
	uses map[*value]int
}

// rule reports whether it has replaced a value.
type rule func(fuser, *value) bool

// rounds lists the rules. Those of a later round would hide what an earlier one looks for, or need its results.
var rounds = [][]rule{
	{fuser.mean, fuser.bias, fuser.clip, fuser.leakyRelu, fuser.gelu, fuser.softmax, fuser.softmaxOrZeros, fuser.layerNorm, fuser.batchNorm, fuser.recurrent},
	{fuser.globalPool, fuser.foldBatchNorm},
}

func (b *builder) fuse(outputs []*value) {
	for _, rules := range rounds {
		f := fuser{b, dag.Uses(outputs, (*value).sources)}
		for _, v := range dag.Ordered(outputs, (*value).sources) {
			for _, replaces := range rules {
				if replaces(f, v) {
					break
				}
			}
		}
	}
}

// become gives v another way to be computed.
func (v *value) become(op string, inputs []*value, attributes ...*onnxpb.AttributeProto) bool {
	v.op, v.inputs, v.attributes = op, inputs, attributes
	return true
}

// mean finds a sum that is divided by the number of its terms.
func (f fuser) mean(v *value) bool {
	divides := func(total pattern, count func() float64) bool {
		return is("Div", total, func(n *value) bool { return exactly(count())(n) })(v) ||
			is("Mul", total, func(n *value) bool { return exactly(1 / count())(n) })(v)
	}
	var x, axes, pool, count *value
	terms := func() float64 {
		total := 1.0
		for _, axis := range axes.numbers {
			total *= float64(x.dims[int(axis)].factor)
			if !x.dims[int(axis)].isFixed() {
				return math.NaN()
			}
		}
		return total
	}
	if divides(is("ReduceSum", as(&x), as(&axes)), terms) {
		return v.become("ReduceMean", of(x, axes))
	}
	return divides(is("Mul", as(&pool, is("AveragePool", anything)), as(&count, isScalar)), func() float64 { return count.numbers[0] }) &&
		v.become(pool.op, pool.inputs, pool.attributes...)
}

func (f fuser) globalPool(v *value) bool {
	spatial := convert[float64](ir.AxesExcept(len(v.dims), 0, 1))
	return v.op == "ReduceMean" && slices.Equal(v.inputs[1].numbers, spatial) && v.become("GlobalAveragePool", v.inputs[:1])
}

// perChannel reports whether v has one element for each index along axis 1 of like, and broadcasts so.
func perChannel(v, like *value) bool {
	if len(like.dims) < 2 {
		return false
	}
	dims := with(slices.Repeat([]size{one}, len(like.dims)), 1, like.dims[1])
	return slices.Equal(v.dims, dims) || slices.Equal(v.dims, dims[1:])
}

func (f fuser) bias(v *value) bool {
	if v.op != "Add" {
		return false
	}
	product, bias := v.inputs[0], v.inputs[1]
	return slices.Contains([]string{"Conv", "ConvTranspose", "Gemm"}, product.op) &&
		len(product.inputs) == 2 && f.uses[product] == 1 && perChannel(bias, product) &&
		v.become(product.op, of(product.inputs[0], product.inputs[1], f.reshape(bias, product.dims[1:2])), product.attributes...)
}

func (f fuser) clip(v *value) bool {
	var x, low, high *value
	switch {
	case is("Max", as(&x), exactly(0))(v):
		return v.become("Relu", of(x))
	case is("Min", is("Relu", as(&x)), as(&high, isScalar))(v):
		low = f.scalar(ir.Float, 0)
	case !is("Min", is("Max", as(&x), as(&low, isScalar)), as(&high, isScalar))(v):
		return false
	}
	return low.numbers[0] <= high.numbers[0] && v.become("Clip", of(x, low, high))
}

func (f fuser) leakyRelu(v *value) bool {
	var x, slope *value
	return is("Where", is("Less", exactly(0), as(&x)), same(&x), is("Mul", same(&x), as(&slope, isScalar)))(v) &&
		v.become("LeakyRelu", of(x), floatAttribute("alpha", slope.numbers[0]))
}

func (f fuser) gelu(v *value) bool {
	var x *value
	return is("Mul", is("Mul", as(&x), exactly(0.5)), is("Add", is("Erf", is("Mul", same(&x), exactly(math.Sqrt(0.5)))), exactly(1)))(v) &&
		v.become("Gelu", of(x))
}

func (f fuser) softmax(v *value) bool {
	var x, axes, shifted, odds *value
	belowMax := as(&shifted, is("Sub", as(&x), is("ReduceMax", same(&x), as(&axes))))
	op := "Softmax"
	if is("Sub", belowMax, is("Log", is("ReduceSum", is("Exp", same(&shifted)), same(&axes))))(v) {
		op = "LogSoftmax"
	} else if !is("Div", as(&odds, is("Exp", belowMax)), is("ReduceSum", same(&odds), same(&axes)))(v) {
		return false
	}
	return len(axes.numbers) == 1 && v.become(op, of(x), intAttribute("axis", int(axes.numbers[0])))
}

// softmaxOrZeros finds attention's softmax, in which a query may have no key.
func (f fuser) softmaxOrZeros(v *value) bool {
	var x, axes, greatest, odds *value
	floored := is("Max", as(&greatest, is("ReduceMax", same(&x), as(&axes))), exactly(-math.MaxFloat32))
	total := is("Max", is("ReduceSum", same(&odds), same(&axes)), exactly(0.5))
	if !is("Div", as(&odds, is("Exp", is("Sub", as(&x), floored))), total)(v) || len(axes.numbers) != 1 {
		return false
	}
	shares := &value{kind: v.kind, dims: v.dims}
	shares.become("Softmax", of(x), intAttribute("axis", int(axes.numbers[0])))
	isEmpty := &value{kind: ir.Bool, dims: greatest.dims}
	isEmpty.become("Equal", of(greatest, f.scalar(ir.Float, math.Inf(-1))))
	return v.become("Where", of(f.intern(*isEmpty), f.scalar(ir.Float, 0), f.intern(*shares)))
}

func (f fuser) layerNorm(v *value) bool {
	var x, axes, centred, epsilon, scale, shift *value
	variance := is("ReduceMean", is("Mul", same(&centred), same(&centred)), same(&axes))
	standard := is("Mul",
		as(&centred, is("Sub", as(&x), is("ReduceMean", same(&x), as(&axes)))),
		is("Div", exactly(1), is("Sqrt", is("Add", variance, as(&epsilon, isScalar)))))
	if !is("Add", is("Mul", standard, as(&scale)), as(&shift))(v) {
		return false
	}
	first := len(x.dims) - len(axes.numbers)
	return int(axes.numbers[0]) == first && slices.Equal(scale.dims, x.dims[first:]) && slices.Equal(shift.dims, scale.dims) &&
		v.become("LayerNormalization", of(x, scale, shift), intAttribute("axis", first), floatAttribute("epsilon", epsilon.numbers[0]))
}

func (f fuser) batchNorm(v *value) bool {
	var x, mean, factor, scale, variance, epsilon, shift *value
	quotient := reshaped(is("Div", as(&scale), is("Sqrt", is("Add", as(&variance), as(&epsilon, isScalar)))))
	if !is("Add", is("Mul", is("Sub", as(&x), as(&mean)), as(&factor, quotient)), as(&shift))(v) ||
		!perChannel(mean, x) || !perChannel(factor, x) || !perChannel(shift, x) {
		return false
	}
	channels := x.dims[1:2]
	return slices.Equal(scale.dims, channels) && slices.Equal(variance.dims, channels) && v.become("BatchNormalization",
		of(x, scale, f.reshape(shift, channels), f.reshape(mean, channels), variance), floatAttribute("epsilon", epsilon.numbers[0]))
}
