package images

import (
	"image"
	"math"
)

// SizeFor returns the size that an upright picture takes in the input. Where the net's sides are run-time lengths that is
// the picture's own, or as near as their bounds and multiples allow. Beside a fixed height, the width keeps the picture's shape.
func (in Input) SizeFor(picture image.Point) image.Point {
	if in.WidthStep == 0 {
		return image.Pt(in.Width, in.Height)
	}
	scale := float64(in.Height) / float64(picture.Y)
	if in.HeightStep > 0 {
		scale = min(scale, float64(in.Width)/float64(picture.X), 1)
	}
	side := func(own, step, bound int) int {
		if step == 0 {
			return bound
		}
		return min(step*max(int(math.Round(scale*float64(own)/float64(step))), 1), bound)
	}
	return image.Pt(side(picture.X, in.WidthStep, in.Width), side(picture.Y, in.HeightStep, in.Height))
}

// settled returns an input of the fixed size that a picture takes.
func (in Input) settled(picture image.Rectangle) Input {
	if in.WidthStep > 0 {
		size := in.SizeFor(picture.Size())
		in.Width, in.Height = size.X, size.Y
		in.WidthStep, in.HeightStep, in.Stretch = 0, 0, true
	}
	return in
}
