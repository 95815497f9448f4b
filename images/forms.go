package images

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// This file mends or refuses the forms that Go's decoders read otherwise than Pillow does.

// onCanvas puts a GIF's first frame in its place. The rest is transparent if a colour is, and otherwise the first colour.
func onCanvas(picture image.Image, size image.Config) image.Image {
	bounds := image.Rect(0, 0, size.Width, size.Height)
	frame, ok := picture.(*image.Paletted)
	if !ok || frame.Rect == bounds {
		return picture
	}
	background := max(slices.Index(frame.Palette, color.Color(color.RGBA{})), 0)
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, image.NewUniform(frame.Palette[background]), image.Point{}, draw.Src)
	draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Src)
	return canvas
}

// The values of TIFF's tags.
const (
	group3, group4  = 3, 4 // compressions for fax
	blackIsZero     = 1
	lowBitFirst     = 2
	separatePlanes  = 2
	plainDifference = 2 // the last predictor for integers
)

func (t tags) isFax() bool { return t[compressionTag] == group3 || t[compressionTag] == group4 }

// checkTIFF names the forms whose tags the decoder ignores.
func checkTIFF(t tags) error {
	const twoDimensional = 1 // a bit of the fax options
	switch {
	case t[planarTag] == separatePlanes && t[samplesTag] > 1:
		return errors.New("it is a TIFF with a plane for each channel; save it with interleaved channels")
	case t[fillOrderTag] == lowBitFirst && !t.isFax():
		return errors.New("it is a TIFF with the bits of each byte reversed (FillOrder 2); save it as PNG")
	case t[compressionTag] == group3 && t[faxOptionsTag]&twoDimensional != 0:
		return errors.New("it is a TIFF with two-dimensional Group 3 compression; save it with Group 4")
	case t[predictorTag] > plainDifference:
		return errors.New("it is a TIFF with a floating-point predictor; save it as PNG")
	}
	return nil
}

// mendFax inverts a fax in which black is zero, since the decoder takes the runs of zeros for white in any case.
func mendFax(picture image.Image, t tags) {
	if grey, ok := picture.(*image.Gray); ok && t.isFax() && t[photometricTag] == blackIsZero {
		for i, level := range grey.Pix {
			grey.Pix[i] = ^level
		}
	}
}
