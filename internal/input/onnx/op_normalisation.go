package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

func batchNorm(n *node) tensor {
	input := n.ranked(0, 2)
	f := input.along(1)
	channels := input.length(1)
	f.order = append([]int{1}, slices.Delete(f.order, f.at(1), f.at(1)+1)...)
	x := input.in(f)
	args := []term.Arg{n.epsilon()}
	for i, name := range []string{"weight", "bias", "running_mean", "running_var"} {
		args = append(args, term.Weight(name, n.weight(i+1, name, channels)))
	}
	return f.tensor(x.Call("batchnorm", x.Shape, args...), input.kind)
}

func (n *node) epsilon() term.Arg { return term.Epsilon(n.float("epsilon", 1e-5)) }

// zScore gives x mean 0 and variance 1 along the axes from first on.
func (n *node) zScore(x tensor, first int) tensor {
	axes := ir.AllAxes(x.rank())[first:]
	f := x.ending(axes...)
	return f.tensor(x.in(f).Along("z_score", f.all(axes), n.epsilon()), x.kind)
}

func layerNorm(n *node) []value {
	x := n.input(0)
	first := x.axis(n.int("axis", -1))
	y := n.zScore(x, first).apply("*", n.input(1))
	if n.has(2) {
		y = y.apply("+", n.input(2))
	}
	axes := ir.AllAxes(x.rank())[first:]
	deviation := x.reduce("variance", axes...).by("+", n.float("epsilon", 1e-5)).apply("sqrt")
	return []value{y, x.reduce("mean", axes...), x.scalar(1).apply("/", deviation)}
}

func instanceNorm(n *node) tensor {
	x := n.ranked(0, 3)
	y := n.zScore(x, 2)
	scale := x.perChannel(n.input(1))
	bias := x.perChannel(n.input(2))
	if scale.isAll(1) && bias.isAll(0) { // as within PyTorch's group norm
		return y
	}
	return y.apply("*", scale).apply("+", bias)
}

// groupNorm has a scale and a bias for each channel or, before opset 21, for each group.
func groupNorm(n *node) tensor {
	x := n.ranked(0, 2)
	groups := term.Fixed(max(n.int("num_groups", 1), 1))
	y := n.zScore(x.split(1, groups, term.Fixed(x.length(1)/groups.Size)), 2)
	if n.ranked(1, 1).size(0) == x.size(1) {
		y = y.merge(1, 3)
	}
	return y.apply("*", y.perChannel(n.input(1))).apply("+", y.perChannel(n.input(2))).reshape(x.shape())
}

func rmsNorm(n *node) tensor {
	x := n.input(0)
	axes := ir.AllAxes(x.rank())[x.axis(n.int("axis", -1)):]
	return x.apply("/", x.by("**", 2).reduce("mean", axes...).by("+", n.float("epsilon", 1e-5)).apply("sqrt")).apply("*", n.input(1))
}

// over divides t by its norm, unless that is 0.
func (t tensor) over(norm tensor) tensor {
	return t.apply("/", norm.by("==", 0).where(norm.scalar(1), norm))
}

func lpNorm(n *node) tensor {
	x := n.input(0)
	norm := normL2
	if n.int("p", 2) == 1 {
		norm = normL1
	}
	return x.over(norm(x, x.axis(n.int("axis", -1))))
}

func meanVarianceNorm(n *node) tensor {
	x := n.input(0)
	axes := n.ints("axes")
	if axes == nil {
		axes = []int{0, 2, 3}
	}
	axes = resolveAxes(axes, x.rank())
	return x.apply("-", x.reduce("mean", axes...)).apply("/", x.reduce("variance", axes...).apply("sqrt").by("+", 1e-9))
}

func localResponseNorm(n *node) tensor {
	input := n.ranked(0, 2)
	size := n.int("size", 1)
	if size%2 == 0 { // the library's window then reaches further back, and ONNX's further on
		input = input.reversed(1)
	}
	f := input.channelsFirst()
	x := input.in(f)
	y := f.tensor(x.Call("local_response_norm", x.Shape, term.Int("", size), n.setting("alpha", 1e-4, "alpha", 1e-4),
		n.setting("beta", 0.75, "beta", 0.75), n.setting("bias", 1, "k", 1)), input.kind)
	if size%2 == 0 {
		return y.reversed(1)
	}
	return y
}
