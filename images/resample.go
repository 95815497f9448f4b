package images

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// affine maps a picture's (x, y) to the canvas's (a₀x + a₁y + a₂, a₃x + a₄y + a₅). It scales each axis, and may swap the two.
type affine [6]float64

// resample draws a picture through a bilinear filter that averages when it shrinks. It leaves alone what the picture does not cover.
func resample(canvas draw.RGBA64Image, a affine, picture image.Image) {
	from, width, height := picture.Bounds(), canvas.Bounds().Dx(), canvas.Bounds().Dy()
	set := canvas.SetRGBA64
	if a[0] == 0 {
		a = affine{a[3], 0, a[5], 0, a[1], a[2]}
		width, height = height, width
		set = func(x, y int, c color.RGBA64) { canvas.SetRGBA64(y, x, c) }
	}
	rows := newRowFilter(picture, windows(from.Min.X, from.Max.X, a[0], a[2], width), 2*int(math.Ceil(radiusAt(a[4]))))
	sums := make([]shade, len(rows.windows))
	for _, down := range windows(from.Min.Y, from.Max.Y, a[4], a[5], height) {
		clear(sums)
		for k, weight := range down.weights {
			for i, s := range rows.filtered(down.first + k) {
				sums[i].add(s, weight)
			}
		}
		for i, across := range rows.windows {
			set(across.to, down.to, sums[i].colour())
		}
	}
}

// window is the pixels along an axis of the picture that make up one of the canvas.
type window struct {
	to, first int
	weights   []float32
}

func radiusAt(scale float64) float64 { return max(1, 1/math.Abs(scale)) }

// windows returns one for each of count pixels whose centre lies on the picture, which reaches from start to end.
func windows(start, end int, scale, shift float64, count int) (all []window) {
	radius := radiusAt(scale)
	for to := range count {
		centre := (float64(to) + 0.5 - shift) / scale
		if centre < float64(start) || centre >= float64(end) {
			continue
		}
		first := max(int(math.Floor(centre+0.5-radius)), start)
		weights := make([]float32, min(int(math.Ceil(centre-0.5+radius)), end)-first)
		total := 0.0
		for k := range weights {
			weights[k] = float32(1 - math.Abs(float64(first+k)+0.5-centre)/radius)
			total += float64(weights[k])
		}
		for k := range weights {
			weights[k] /= float32(total)
		}
		all = append(all, window{to, first, weights})
	}
	return all
}

// rowFilter scales rows of a picture. It keeps the latest, since windows overlap.
type rowFilter struct {
	at      func(x, y int) color.RGBA64
	windows []window
	left    int            // the first column that a window has
	pixels  []color.RGBA64 // of one row, from there on
	kept    []filteredRow  // each at its y, modulo their number
}

type filteredRow struct {
	y      int
	shades []shade
}

// mostKeptRows bounds the memory for a very thin picture, whose rows are then filtered twice.
const mostKeptRows = 256

func newRowFilter(picture image.Image, across []window, rowsInWindow int) *rowFilter {
	f := &rowFilter{windows: across, left: picture.Bounds().Max.X, kept: make([]filteredRow, min(rowsInWindow, mostKeptRows))}
	f.at = func(x, y int) color.RGBA64 { return color.RGBA64Model.Convert(picture.At(x, y)).(color.RGBA64) }
	if direct, ok := picture.(image.RGBA64Image); ok {
		f.at = direct.RGBA64At
	}
	right := picture.Bounds().Min.X
	for _, w := range across {
		f.left = min(f.left, w.first)
		right = max(right, w.first+len(w.weights))
	}
	f.pixels = make([]color.RGBA64, max(right-f.left, 0))
	return f
}

func (f *rowFilter) filtered(y int) []shade {
	row := &f.kept[uint(y)%uint(len(f.kept))]
	if row.shades != nil && row.y == y {
		return row.shades
	}
	for x := range f.pixels {
		f.pixels[x] = f.at(f.left+x, y)
	}
	row.y, row.shades = y, row.shades[:0]
	for _, w := range f.windows {
		var sum shade
		for k, c := range f.pixels[w.first-f.left:][:len(w.weights)] {
			sum.add(shade{float64(c.R), float64(c.G), float64(c.B), float64(c.A)}, w.weights[k])
		}
		row.shades = append(row.shades, sum)
	}
	return row.shades
}

// shade is a colour that is yet to be rounded.
type shade struct{ r, g, b, a float64 }

func (s *shade) add(other shade, weight float32) {
	w := float64(weight)
	*s = shade{s.r + w*other.r, s.g + w*other.g, s.b + w*other.b, s.a + w*other.a}
}

func (s shade) colour() color.RGBA64 {
	level := func(v float64) uint16 { return uint16(min(v+0.5, s.a+0.5, math.MaxUint16)) }
	return color.RGBA64{R: level(s.r), G: level(s.g), B: level(s.b), A: level(s.a)}
}
