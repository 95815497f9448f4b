package onnx

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/ir"
)

// This file converts the Fourier transforms. A short one is a product with its basis.

// fourier returns the basis [samples, parts, bins, 2] that takes real or complex samples to complex bins, of a given period.
func (n *node) fourier(samples, parts, bins, period int, inverse bool) tensor {
	shape := ir.Dims(samples, parts, bins, 2)
	values := n.b.Elements(shape)[:0]
	turn := -2 * math.Pi / float64(period)
	scale := 1.0
	if inverse {
		turn = -turn
		scale = 1 / float64(period)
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

// transform takes [..., samples, parts] to [..., bins, 2].
func (n *node) transform(x tensor, period, bins int, inverse bool) tensor {
	switch {
	case period <= longestDirect:
		return transformed(x, n.fourier(x.length(x.rank()-2), x.length(x.rank()-1), bins, period, inverse))
	case inverse:
		return n.spectrum(signalOf(x).conjugate(), period, bins).conjugate().joined().by("/", float64(period))
	}
	return n.spectrum(signalOf(x), period, bins).joined()
}

// realInverse takes the first half of a real signal's spectrum to [..., period, 1]. Most of those bins stand for their mirror image too.
func (n *node) realInverse(x tensor, period int) tensor {
	along := x.rank() - 2
	x = x.run(along, 0, min(x.length(along), period/2+1))
	bins := x.positions(along).as(floatKind)
	isAlone := bins.by("==", 0).apply("+", bins.by("==", float64(period)/2))
	return n.transform(x.apply("*", isAlone.where(bins.scalar(1), bins.scalar(2))), period, period, true).run(along+1, 0, 1)
}

func dft(n *node) tensor {
	x := n.ranked(0, 2)
	axis := n.int("axis", 1)
	if n.opset >= 20 {
		axis = n.whole(2, "the axis", -2)
	}
	axis = x.axis(axis)
	if axis == x.rank()-1 {
		panic(term.Refusal("it cannot work along the last axis"))
	}
	givesReals := n.flag("inverse") && n.flag("onesided")
	period := x.length(axis)
	if givesReals {
		period = 2 * (period - 1)
	}
	period = n.whole(1, "the length", period)
	bins := n.bins(x, period, 0)
	order := ir.AllAxes(x.rank())
	order[axis], order[x.rank()-2] = x.rank()-2, axis
	x = x.run(axis, 0, min(period, x.length(axis))).transpose(order...)
	if givesReals {
		return n.realInverse(x, period).transpose(order...)
	}
	return n.transform(x, period, bins, n.flag("inverse")).transpose(order...)
}

func stft(n *node) tensor {
	input := n.ranked(0, 2)
	window := plain(n.b.Scalar(1), floatKind)
	if input.rank() == 2 {
		input = input.unsqueeze(2)
	}
	step := n.whole(1, "the step", 0)
	period := 0
	if n.has(2) {
		window = n.ranked(2, 1)
		period = n.input(2).length(0)
	}
	period = n.whole(3, "the length", period)
	bins := n.bins(input, period, 1)
	later, ok := input.size(1).Plus(-period).Over(max(step, 1))
	if step < 1 || !ok || later.Size < 0 {
		panic(term.Refusef("frames of %d with a step of %d do not fit %s", period, step, input))
	}
	if period <= longestDirect {
		basis := n.fourier(period, input.length(2), bins, period, false).apply("*", window.raised(1).unsqueeze(1, 2, 3))
		return slidBasis(input, basis, later.Plus(1), step)
	}
	frames := signalOf(input).each(func(part tensor) tensor { return part.frames(later.Plus(1), period, step).apply("*", window) })
	return n.spectrum(frames, period, bins).joined()
}

// frames takes [N, time] to [N, count, length].
func (t tensor) frames(count ir.Dim, length, step int) tensor {
	f := t.ending(1)
	x := t.in(f)
	last := len(x.Shape) - 1
	sizes := ir.Shape{count, {Size: length}}
	y := x.Call("strided", slices.Concat(x.Shape[:last], sizes), term.Int("", last), x.Builder().SizeList(sizes), term.Ints("", []int{step, 1}))
	return frame{append(f.order, 2), 3, f.batch}.tensor(y, t.kind)
}

// slidBasis applies a basis to each frame of a signal, as a convolution.
func slidBasis(input, basis tensor, frames ir.Dim, step int) tensor {
	period := basis.length(0)
	parts := basis.length(1)
	bins := basis.length(2)
	f := input.transpose(0, 2, 1).channelsFirst()
	x := input.transpose(0, 2, 1).in(f)
	kernel := []int{period}
	stride := []int{step}
	shape := ir.Shape{{Size: 2 * bins}, frames}
	if len(x.Shape) == 3 {
		kernel = []int{1, period}
		stride = []int{1, step}
		shape = ir.Shape{shape[0], x.Shape[1], shape[1]}
	}
	weight := basis.merge(2, 4).transpose(2, 1, 0).whole().Reshape(ir.Dims(append([]int{2 * bins, parts}, kernel...)...))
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
