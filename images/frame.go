package images

import (
	"image"
	"math"
)

// Frame says where a picture lies in an input, once it has been scaled and then cropped or letterboxed.
type Frame struct {
	Picture image.Rectangle // upright, in its own coordinates
	toInput affine
}

// FrameOf returns where Convert puts a picture that has some bounds.
func FrameOf(in Input, picture image.Rectangle) Frame {
	return Frame{picture, in.settled(picture).placement(picture, orientation{})}
}

// Point returns the place in the picture of one in the input. Both count pixels from the top left corner.
func (f Frame) Point(x, y float32) (float32, float32) {
	m := f.toInput
	return float32((float64(x) - m[2]) / m[0]), float32((float64(y) - m[5]) / m[4])
}

// Box is Point for the left, top, right and bottom of a box, which it then holds within the picture.
func (f Frame) Box(box [4]float32) [4]float32 {
	for i := 0; i < len(box); i += 2 {
		x, y := f.Point(box[i], box[i+1])
		box[i] = min(max(x, float32(f.Picture.Min.X)), float32(f.Picture.Max.X))
		box[i+1] = min(max(y, float32(f.Picture.Min.Y)), float32(f.Picture.Max.Y))
	}
	return box
}

// covered returns the pixels of the input that the picture reaches.
func (f Frame) covered() image.Rectangle {
	m := f.toInput
	at := func(p image.Point) image.Point {
		return image.Pt(int(math.Round(m[0]*float64(p.X)+m[2])), int(math.Round(m[4]*float64(p.Y)+m[5])))
	}
	return image.Rectangle{at(f.Picture.Min), at(f.Picture.Max)}
}

// paintBorder fills what lies around a letterboxed picture.
func (in Input) paintBorder(f Frame) {
	covered, level := f.covered(), in.Level(in.Border)
	for i := range in.Values {
		if !image.Pt(i%in.Width, i/in.Width%in.Height).In(covered) {
			in.Values[i] = level
		}
	}
}
