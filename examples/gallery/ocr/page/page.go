// Package page turns the results of PP-OCR's two models into boxes and text.
package page

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"
)

// Lines returns a box for each patch of likely pixels, from the top down, in the coordinates of the picture. It erases the patches.
func Lines(likelihood [][]float32, picture image.Rectangle) (lines []image.Rectangle) {
	const (
		thinnest = 3   // pixels
		growth   = 1.8 // the detector marks only the core of a line
	)
	for y, row := range likelihood {
		for x := range row {
			core := erasePatch(likelihood, image.Pt(x, y))
			if min(core.Dx(), core.Dy()) < thinnest {
				continue
			}
			margin := growth * float64(core.Dx()*core.Dy()) / float64(2*(core.Dx()+core.Dy()))
			box := core.Inset(-int(math.Ceil(margin)))
			inPicture := func(p image.Point) image.Point {
				return picture.Min.Add(image.Pt(p.X*picture.Dx()/len(row), p.Y*picture.Dy()/len(likelihood)))
			}
			if line := (image.Rectangle{inPicture(box.Min), inPicture(box.Max)}).Intersect(picture); !line.Empty() {
				lines = append(lines, line)
			}
		}
	}
	slices.SortFunc(lines, func(a, b image.Rectangle) int { return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) })
	return lines
}

// erasePatch returns the bounds of the likely pixels that are connected to one.
func erasePatch(likelihood [][]float32, start image.Point) (bounds image.Rectangle) {
	const likely = 0.3
	all := image.Rect(0, 0, len(likelihood[0]), len(likelihood))
	for pending := []image.Point{start}; len(pending) > 0; {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if p.In(all) && likelihood[p.Y][p.X] > likely {
			likelihood[p.Y][p.X] = 0
			bounds = bounds.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
			pending = append(pending, image.Pt(p.X-1, p.Y), image.Pt(p.X+1, p.Y), image.Pt(p.X, p.Y-1), image.Pt(p.X, p.Y+1))
		}
	}
	return bounds
}

// Alphabet holds the text of each of the reader's classes.
type Alphabet []string

// NewAlphabet reads a character from each line. The reader has a blank before those, and a space after them.
func NewAlphabet(keys string) Alphabet {
	characters := strings.FieldsFunc(keys, func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.Concat([]string{""}, characters, []string{" "})
}

// Spell takes the best class of each step, and a run of equal ones only once.
func (a Alphabet) Spell(steps [][]float32) string {
	var best []int
	for _, scores := range steps {
		best = append(best, slices.Index(scores, slices.Max(scores)))
	}
	var text strings.Builder
	for _, class := range slices.Compact(best) {
		text.WriteString(a[class])
	}
	return strings.TrimSpace(text.String())
}
