// Package pen turns strokes into pixels.
package pen

import "git.sr.ht/~sbinet/gg"

// Point is a place on a square of side 1, from its top left corner.
type Point struct{ X, Y float64 }

// Stroke is the points that a pen passes without being lifted.
type Stroke []Point

// Draw returns, row by row, how much of each of side × side pixels a round pen of some width covers.
func Draw(strokes []Stroke, width float64, side int) []float32 {
	const fineness = 4 // gg drops the points of a stroke that lie within a fraction of a pixel
	size := float64(fineness * side)
	canvas := gg.NewContext(fineness*side, fineness*side)
	canvas.SetLineWidth(width * size)
	for _, stroke := range strokes {
		canvas.NewSubPath()
		for _, p := range stroke {
			canvas.LineTo(p.X*size, p.Y*size)
		}
	}
	canvas.Stroke()
	ink, pixels := canvas.AsMask(), make([]float32, side*side)
	for i, alpha := range ink.Pix {
		x, y := i%ink.Stride/fineness, i/ink.Stride/fineness
		pixels[y*side+x] += float32(alpha) / (255 * fineness * fineness)
	}
	return pixels
}
