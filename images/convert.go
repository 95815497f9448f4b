package images

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
)

// convert turns, scales and crops a picture in one pass, whose cost is bounded however thin the picture is.
func convert(into Input, picture image.Image, o orientation) error {
	if into.Reshape != nil && !picture.Bounds().Empty() {
		into = into.settled(o.upright(picture.Bounds()))
		into.Values = into.Reshape(into.Height, into.Width)
	}
	switch {
	case picture.Bounds().Empty():
		return errors.New("the image has no pixels")
	case into.Channels != 1 && into.Channels != 3 || min(into.Height, into.Width) < 1 || len(into.Values) != into.Channels*into.Height*into.Width:
		return fmt.Errorf("%d values cannot be an image of [%d, %d, %d]", len(into.Values), into.Channels, into.Height, into.Width)
	}
	canvas := newCanvas(picture.ColorModel(), image.Rect(0, 0, into.Width, into.Height))
	resample(canvas, into.placement(picture.Bounds(), o), picture)
	into.fill(canvas)
	if into.Letterbox {
		into.paintBorder(FrameOf(into, o.upright(picture.Bounds())))
	}
	return nil
}

// newCanvas has 16 bits only if the picture does, so that the levels are those that the picture has.
func newCanvas(model color.Model, bounds image.Rectangle) draw.RGBA64Image {
	if model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
		return image.NewRGBA64(bounds)
	}
	return image.NewRGBA(bounds)
}

// placement maps the stored picture's coordinates to the input's.
func (in Input) placement(stored image.Rectangle, o orientation) affine {
	stored = o.upright(stored)
	width, height := in.scaledSize(float64(stored.Dx()), float64(stored.Dy()))
	scaleX, shiftX := centre(stored.Min.X, stored.Dx(), width, in.Width, o.mirrorX)
	scaleY, shiftY := centre(stored.Min.Y, stored.Dy(), height, in.Height, o.mirrorY)
	if o.transpose {
		return affine{0, scaleX, shiftX, scaleY, 0, shiftY}
	}
	return affine{scaleX, 0, shiftX, 0, scaleY, shiftY}
}

// scaledSize returns the size of an upright picture before it is cropped. It rounds down, as torchvision's Resize does.
func (in Input) scaledSize(width, height float64) (float64, float64) {
	wantedWidth, wantedHeight := float64(in.Width), float64(in.Height)
	if in.Stretch {
		return wantedWidth, wantedHeight
	}
	if in.Letterbox {
		scale := min(wantedWidth/width, wantedHeight/height)
		return max(1, math.RoundToEven(scale*width)), max(1, math.RoundToEven(scale*height))
	}
	if in.Resize > 0 {
		wantedWidth, wantedHeight = float64(in.Resize), float64(in.Resize)
	}
	return max(wantedWidth, math.Floor(wantedHeight*width/height)), max(wantedHeight, math.Floor(wantedWidth*height/width))
}

// centre maps one axis of a picture to a scaled length, whose middle is then the middle of the pixels that are kept.
func centre(start, length int, scaled float64, kept int, mirror bool) (scale, shift float64) {
	scale, shift = scaled/float64(length), -math.RoundToEven((scaled-float64(kept))/2)
	if border := float64(kept) - scaled; border > 0 {
		shift = math.Floor(border / 2) // the odd pixel goes behind, as in YOLO's letterbox
	}
	if mirror {
		scale, shift = -scale, shift+scaled
	}
	return scale, shift - scale*float64(start)
}

// fill copies the canvas, as it would look on white paper.
func (in Input) fill(canvas image.RGBA64Image) {
	const white = math.MaxUint16
	value := func(level uint32) float32 { return in.Level(float32(level) / white) }
	plane := in.Height * in.Width
	for i := range plane {
		r, g, b, alpha := canvas.RGBA64At(i%in.Width, i/in.Width).RGBA()
		paper := white - alpha // the colours are already weighted by alpha
		if in.Channels == 1 {
			in.Values[i] = value((299*r+587*g+114*b+500)/1000 + paper) // the luma of ITU-R BT.601
		} else {
			in.Values[i], in.Values[plane+i], in.Values[2*plane+i] = value(r+paper), value(g+paper), value(b+paper)
		}
	}
}

// Level returns the value that the net takes for a brightness from 0 to 1.
func (in Input) Level(brightness float32) float32 {
	return in.Low + float32(brightness*(in.High-in.Low)) // the conversion keeps Go from fusing, so all machines agree
}
