package onnx

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func noise(count int) (values []float32) {
	r := rand.New(rand.NewPCG(3, 4))
	for range count {
		values = append(values, float32(r.NormFloat64()))
	}
	return values
}

// transformOf returns the interleaved parts of some bins.
func transformOf(x []float32, parts, period, bins int, inverse bool) (y []float32) {
	z, transform := make([]complex128, period), fourier.NewCmplxFFT(period)
	for i, v := range x {
		z[i/parts] += complex(float64(v), 0) * []complex128{1, 1i}[i%parts]
	}
	scale := complex(1, 0)
	if inverse {
		z, scale = transform.Sequence(nil, z), complex(1/float64(period), 0)
	} else {
		z = transform.Coefficients(nil, z)
	}
	for _, bin := range z[:bins] {
		y = append(y, float32(real(bin*scale)), float32(imag(bin*scale)))
	}
	return y
}

// TestLongTransforms has small factors, a middling prime and a large one.
func TestLongTransforms(t *testing.T) {
	for _, c := range []struct{ samples, parts, period, inverse, onesided int }{
		{400, 1, 400, 0, 1}, {4096, 2, 4096, 1, 0}, {300, 1, 3 * 101, 1, 0}, {2 * 257, 2, 2 * 257, 0, 0}, {700, 1, 1009, 0, 1},
	} {
		model := build(fmt.Sprintf("input x n,%d,%d", c.samples, c.parts), fmt.Sprint("ints period ", c.period),
			fmt.Sprintf("y = DFT x period inverse=%d onesided=%d", c.inverse, c.onesided), "output y")
		net, x, bins := must(settle(model, "m.onnx", Options{})), noise(c.samples*c.parts), c.period/(1+c.onesided)+c.onesided
		want := floats("y", []int{1, bins, 2}, transformOf(x, c.parts, c.period, bins, c.inverse == 1)...)
		compareNorms(t, interpret(t, net, floats("x", []int{1, c.samples, c.parts}, x...)), want)
		if shortBasis := 8 * longestDirect * longestDirect; len(net.Weights) > shortBasis+100*c.period {
			t.Errorf("%+v takes %d bytes of weights", c, len(net.Weights))
		}
	}
}

func TestRealInverse(t *testing.T) {
	for _, period := range []int{7, 8, 300} {
		model := build(fmt.Sprintf("input x n,%d,1", period), fmt.Sprint("ints period ", period),
			"half = DFT x onesided=1", "y = DFT half period onesided=1 inverse=1", "output y")
		shape := []int{1, period, 1}
		compareNorms(t, interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", shape, noise(period)...)), floats("y", shape, noise(period)...))
	}
}

func TestLongFrames(t *testing.T) {
	const period, step, frames = 320, 50, 3
	model := build("input x n,time,1", "input window 320", "ints step 50", "y = STFT x step window", "output y")
	x, window := noise(period+step*frames-1), noise(2 * period)[period:]
	var want []float32
	for frame := range frames {
		windowed := make([]float32, period)
		for i := range windowed {
			windowed[i] = x[frame*step+i] * window[i]
		}
		want = append(want, transformOf(windowed, 1, period, period/2+1, false)...)
	}
	net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"time": 900}}))
	got := interpret(t, net, append(floats("x", []int{1, len(x), 1}, x...), floats("window", []int{period}, window...)...))
	compareNorms(t, got, floats("y", []int{1, frames, period/2 + 1, 2}, want...))
}
