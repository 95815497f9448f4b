package onnx

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/netc/netc/internal/input/onnx/term"
	"github.com/netc/netc/internal/ints"
	"github.com/netc/netc/ir"
)

// This file breaks a long Fourier transform into products with the bases of short ones.

const (
	// longestDirect is the period up to which one product is the faster, since it moves no data.
	longestDirect = 256

	// greatestRadix is the longest of the short transforms. Products that deep keep the multipliers busy.
	greatestRadix = 32
)

// signal is the real parts of some numbers and, unless they are real, the imaginary parts. Transforms work along the last axis.
type signal []tensor

// signalOf takes apart a tensor whose last axis holds the parts.
func signalOf(x tensor) signal {
	last := x.rank() - 1
	return signal(x.parts(last, chunks(x.length(last), 1))).each(func(part tensor) tensor { return part.squeeze(last) })
}

// joined is the inverse of signalOf.
func (s signal) joined() tensor {
	return concat(s.last()+1, s.each(func(part tensor) tensor { return part.unsqueeze(s.last() + 1) })...)
}

func (s signal) last() int { return s[0].rank() - 1 }

func (s signal) each(f func(tensor) tensor) signal {
	s = slices.Clone(s)
	for i, part := range s {
		s[i] = f(part)
	}
	return s
}

// times multiplies by complex numbers.
func (s signal) times(w signal) signal {
	y := w.each(func(part tensor) tensor { return s[0].apply("*", part) })
	if len(s) == 1 {
		return y
	}
	return signal{y[0].apply("-", s[1].apply("*", w[1])), y[1].apply("+", s[1].apply("*", w[0]))}
}

// swapped exchanges the last two axes.
func (s signal) swapped() signal {
	last := s.last()
	return s.each(func(part tensor) tensor { return part.transpose(append(ir.AllAxes(last-1), last, last-1)...) })
}

// resized cuts the last axis short, or fills it with zeros.
func (s signal) resized(length int) signal {
	last := s.last()
	return s.each(func(part tensor) tensor {
		kept := min(length, part.length(last))
		return concat(last, part.run(last, 0, kept), part.margin(last, length-kept, part.scalar(0)))
	})
}

// complexTable returns a constant.
func (n *node) complexTable(shape ir.Shape, at func(i int) complex128) signal {
	re, im := n.b.Elements(shape), n.b.Elements(shape)
	for i := range re {
		z := at(i)
		re[i] = real(z)
		im[i] = imag(z)
	}
	return signal{plain(n.b.Constant(shape, re), floatKind), plain(n.b.Constant(shape, im), floatKind)}
}

// turned returns the point that lies a fraction of a turn clockwise from 1.
func turned(numerator, denominator int) complex128 {
	return cmplx.Rect(1, -2*math.Pi*float64(numerator%denominator)/float64(denominator))
}

// spectrum returns the first bins of the transform of x, which has at most a period of samples.
func (n *node) spectrum(x signal, period, bins int) signal {
	radix := greatestRadix
	for period%radix != 0 {
		radix--
	}
	switch {
	case period <= 2*greatestRadix, radix == 1 && period <= longestDirect:
		return n.directSpectrum(x, period, bins)
	case radix == 1:
		return n.chirpSpectrum(x, period, bins)
	}

	// Cooley and Tukey: the samples are a matrix, whose columns are transformed, twiddled, and transformed along the rows.
	last := x.last()
	rest := period / radix
	matrix := x.resized(period).each(func(part tensor) tensor { return part.split(last, term.Fixed(radix), term.Fixed(rest)) })
	twiddles := n.complexTable(ir.Dims(rest, radix), func(i int) complex128 { return turned(i/radix*(i%radix), period) })
	columns := n.directSpectrum(matrix.swapped(), radix, radix).times(twiddles)
	rows := n.spectrum(columns.swapped(), rest, ints.CeilDiv(bins, radix))
	return rows.swapped().each(func(part tensor) tensor { return part.merge(last, last+2) }).resized(bins)
}

func (n *node) directSpectrum(x signal, period, bins int) signal {
	last := x.last()
	basis := n.fourier(x[0].length(last), len(x), bins, period, false).transpose(1, 0, 3, 2)
	y := matmul(concat(last, x...), basis.merge(2, 4).merge(0, 2))
	return signal(y.parts(last, []int{bins, bins}))
}

// chirpSpectrum is Bluestein's way with a period that has no small factor: a convolution, by transforms of a power of two.
func (n *node) chirpSpectrum(x signal, period, bins int) signal {
	chirp := func(i int) complex128 { return turned(i*i, 2*period) }
	samples := x[0].length(x.last())
	length := 1 << bits.Len(uint(samples+bins-2))
	before := n.complexTable(ir.Dims(samples), chirp)
	after := n.complexTable(ir.Dims(bins), chirp)
	filter := make([]complex128, length)
	for lag := 1 - samples; lag < bins; lag++ {
		filter[(lag+length)%length] = cmplx.Conj(chirp(lag)) / complex(float64(length), 0)
	}
	fourier.CoefficientsRadix2(filter)
	filtered := n.spectrum(x.times(before), length, length).times(n.complexTable(ir.Dims(length), func(i int) complex128 { return filter[i] }))
	return n.spectrum(filtered.conjugate(), length, bins).conjugate().times(after)
}

// conjugate on both sides of a transform makes it the inverse, but for the scale.
func (s signal) conjugate() signal {
	if len(s) == 1 {
		return s
	}
	return signal{s[0], s[1].apply("neg")}
}
