package importer

import (
	"math"

	"github.com/netc/netc/internal/onnx/term"
	"github.com/netc/netc/ir"
)

// Fourier transforms are products with their bases, which suits the short frames of audio models.

// fourier returns the basis [samples, parts, bins, 2] that takes real or complex samples to complex bins, of a given period.
func (n *node) fourier(samples, parts, bins, period int, inverse bool) tensor {
	shape := ir.Dims(samples, parts, bins, 2)
	values, turn, scale := n.b.Elements(shape)[:0], -2*math.Pi/float64(period), 1.0
	if inverse {
		turn, scale = -turn, 1/float64(period)
	}
	for t := range samples {
		for part := range parts {
			for k := range bins {
				sin, cos := math.Sincos(turn*float64(t*k%period) + float64(part)*math.Pi/2)
				values = append(values, scale*cos, scale*sin)
			}
		}
	}
	return plain(n.b.Constant(shape, values), floatKind)
}

// bins returns how many bins a transform gives, and checks that x is real or complex.
func (n *node) bins(x tensor, period, onesided int) int {
	if parts := x.length(x.rank() - 1); parts < 1 || parts > 2 || period < 1 {
		panic(term.Refusef("%s is not a real or a complex signal, or the length %d is not positive", x, period))
	}
	if n.int("onesided", onesided) != 0 {
		return period/2 + 1
	}
	return period
}

// transformed applies a basis to the last two axes of x.
func transformed(x, basis tensor) tensor {
	last := x.rank() - 2
	return matmul(x.merge(last, last+2), basis.merge(2, 4).merge(0, 2)).split(last, basis.shape()[2:]...)
}

func dft(n *node) tensor {
	x, axis := n.ranked(0, 2), n.int("axis", 1)
	if n.opset >= 20 {
		axis = n.whole(2, "the axis", -2)
	}
	if axis = x.axis(axis); axis == x.rank()-1 || n.flag("inverse") && n.flag("onesided") {
		panic(term.Refusal("it cannot work along the last axis, or be both inverse and onesided"))
	}
	period := n.whole(1, "the length", x.length(axis))
	bins, samples := n.bins(x, period, 0), min(period, x.length(axis))
	order := ir.AxesExcept(x.rank())
	order[axis], order[x.rank()-2] = x.rank()-2, axis
	basis := n.fourier(samples, x.length(x.rank()-1), bins, period, n.flag("inverse"))
	return transformed(x.run(axis, 0, samples).transpose(order...), basis).transpose(order...)
}

func stft(n *node) tensor {
	input, window := n.ranked(0, 2), plain(n.b.Scalar(1), floatKind)
	if input.rank() == 2 {
		input = input.unsqueeze(2)
	}
	step, period := n.whole(1, "the step", 0), 0
	if n.has(2) {
		window, period = n.ranked(2, 1).unsqueeze(1, 2, 3), n.input(2).length(0)
	}
	period = n.whole(3, "the length", period)
	bins, parts := n.bins(input, period, 1), input.length(2)
	filters := n.fourier(period, parts, bins, period, false).apply("*", window).merge(2, 4).transpose(2, 1, 0)
	f := input.transpose(0, 2, 1).channelsFirst()
	frames, ok := input.size(1).Plus(-period).Over(max(step, 1))
	if step < 1 || !ok || frames.Size < 0 {
		panic(term.Refusef("frames of %d with a step of %d do not fit %s", period, step, input))
	}
	x := input.transpose(0, 2, 1).in(f)
	kernel, stride, shape := []int{period}, []int{step}, ir.Shape{{Size: 2 * bins}, frames.Plus(1)}
	if len(x.Shape) == 3 {
		kernel, stride, shape = []int{1, period}, []int{1, step}, ir.Shape{shape[0], x.Shape[1], shape[1]}
	}
	weight := filters.whole().Reshape(ir.Dims(append([]int{2 * bins, parts}, kernel...)...))
	y := x.Call("conv", shape, term.Int("", 2*bins), term.PerAxis("", kernel), term.PerAxis("stride", stride), term.NoBias, term.Operand("weight", weight))
	return f.tensor(y, input.kind).transpose(0, 2, 1).split(2, term.Fixed(bins), term.Fixed(2))
}

// cosineWindow converts an operator that gives a - b·cos(θ) + c·cos(2θ) over one turn.
func cosineWindow(a, b, c float64) conversion {
	return single(func(n *node) tensor {
		size := max(n.whole(0, "the size", 0), 0)
		values := n.b.Elements(ir.Dims(size))
		for i := range values {
			angle := 2 * math.Pi * float64(i) / float64(size-1+n.int("periodic", 1))
			values[i] = a - b*math.Cos(angle) + c*math.Cos(2*angle)
		}
		return n.vector(values, floatKind)
	})
}
