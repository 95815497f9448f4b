// Package reader reads a digit from the strokes of a pen.
package reader

import (
	"errors"
	"math"
	"slices"

	"github.com/netc/netc/examples/gallery/internal/pen"
)

//go:generate go tool netc build model.net --targets wasm --runtime github.com/netc/netc/runtime

// The digits that the model learned from are as high as their square, at most this wide, and written with a broad pen.
const widest, penWidth = 0.7, 0.18

// Reading is what the model makes of a drawing.
type Reading struct {
	Input  Input  `json:"input"`
	Output Output `json:"output"`
	Digit  int    `json:"digit"`
}

// ReadStrokes reads a digit of any size, at any place.
func (m *Model) ReadStrokes(strokes []pen.Stroke) (r Reading, err error) {
	if len(slices.Concat(strokes...)) == 0 {
		return r, errors.New("nothing is drawn")
	}
	for i, ink := range pen.Draw(fit(strokes), penWidth, 8) {
		r.Input.Pixels[i] = 16 * ink
	}
	err = m.Predict(&r.Input, &r.Output)
	r.Digit = slices.Index(r.Output.Probs[:], slices.Max(r.Output.Probs[:]))
	return r, err
}

// fit scales strokes to the size of those digits, and centres them.
func fit(strokes []pen.Stroke) []pen.Stroke {
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, p := range slices.Concat(strokes...) {
		left, top, right, bottom = min(left, p.X), min(top, p.Y), max(right, p.X), max(bottom, p.Y)
	}
	down := (1 - penWidth) / max(bottom-top, 1)
	across := min(1.5*down, (widest-penWidth)/(right-left)) // a narrow 0 widens, but a 1 stays a line
	fitted := make([]pen.Stroke, len(strokes))
	for i, stroke := range strokes {
		for _, p := range stroke {
			fitted[i] = append(fitted[i], pen.Point{X: 0.5 + across*(p.X-(left+right)/2), Y: 0.5 + down*(p.Y-(top+bottom)/2)})
		}
	}
	return fitted
}
