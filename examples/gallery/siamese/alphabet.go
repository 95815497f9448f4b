package main

import (
	"math/cmplx"
	"math/rand/v2"

	"github.com/netc/netc/examples/gallery/internal/pen"
)

// drawing is 16 rows of 16 pixels.
type drawing = [256]float32

// character is two strokes of three points each, on a square around 0 in the complex plane.
type character [2][3]complex128

// scribe makes up characters, and draws them with an unsteady hand.
type scribe struct{ *rand.Rand }

func newScribe(seed uint64) scribe { return scribe{rand.New(rand.NewPCG(seed, 0))} }

func (s scribe) invent(count int) []character {
	alphabet := make([]character, count)
	for i := range alphabet {
		for stroke := range alphabet[i] {
			for p := range alphabet[i][stroke] {
				alphabet[i][stroke][p] = 0.7 * complex(s.Float64()-0.5, s.Float64()-0.5)
			}
		}
	}
	return alphabet
}

// draw turns, scales and shifts a character a little, and shakes each of its points.
func (s scribe) draw(c character) drawing {
	turn, centre := cmplx.Exp(s.wobble(0.12)), 0.5+0.5i+s.wobble(0.06)
	strokes := make([]pen.Stroke, len(c))
	for i := range c {
		for _, p := range c[i] {
			p = centre + turn*p + s.wobble(0.02)
			strokes[i] = append(strokes[i], pen.Point{X: real(p), Y: imag(p)})
		}
	}
	return drawing(pen.Draw(strokes, 0.08, 16))
}

func (s scribe) wobble(deviation float64) complex128 {
	return complex(deviation*s.NormFloat64(), deviation*s.NormFloat64())
}
