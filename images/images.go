// Package images turns PNG and JPEG files into a net's image inputs. netc reads its training data through
// this package, so a program that uses it gives the net exactly what training did.
//
// For "input photo [3, 64, 64] image", the generated Input has a method PhotoImage:
//
//	var in model.Input
//	err := images.Decode(in.PhotoImage(), file)
package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/bep/imagemeta"
)

// Decode refuses a file beyond these limits before it sets aside memory for the pixels.
const (
	MaxFileBytes = 256 << 20
	MaxPixels    = 1 << 26
)

// Input is an image input of a net: where its values go, and the conversion that the source declares.
type Input struct {
	Values                          []float32 // channel after channel, row after row
	Channels, Height, Width, Resize int       // a Resize of 0 scales the image just enough to cover Height and Width
	Stretch                         bool      // whether to fit the whole image, in place of cropping its centre
	Low, High                       float32   // the values of black and of white
}

// format is a kind of image file. The registry of package image is avoided, since any import can add to it.
type format struct {
	signature string
	config    func(io.Reader) (image.Config, error)
	decode    func(io.Reader) (image.Image, error)
	metadata  imagemeta.ImageFormat
}

var formats = []format{
	{"\x89PNG\r\n\x1a\n", png.DecodeConfig, png.Decode, imagemeta.PNG},
	{"\xff\xd8\xff", jpeg.DecodeConfig, jpeg.Decode, imagemeta.JPEG},
}

// Recognises reports whether a file that starts with head, of which eight bytes are enough, is a PNG or a JPEG.
func Recognises(head []byte) bool { return formatOf(head) != nil }

func formatOf(head []byte) *format {
	for i, f := range formats {
		if bytes.HasPrefix(head, []byte(f.signature)) {
			return &formats[i]
		}
	}
	return nil
}

// Decode fills an input from a PNG or JPEG file, which it first turns upright as the file's EXIF data say.
func Decode(into Input, r io.Reader) error {
	file, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	f := formatOf(file)
	switch {
	case err != nil:
		return err
	case f == nil:
		return errors.New("the file is not a PNG or JPEG image")
	case len(file) > MaxFileBytes:
		return fmt.Errorf("the file is larger than %d MiB", MaxFileBytes>>20)
	}
	size, err := f.config(bytes.NewReader(file))
	if err == nil && int64(size.Width)*int64(size.Height) > MaxPixels {
		return fmt.Errorf("the image has %d×%d pixels, but the limit is %d in all", size.Width, size.Height, MaxPixels)
	}
	picture, err := f.decode(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("the image cannot be decoded: %w", err)
	}
	return convert(into, picture, f.orientation(file))
}

// Convert fills an input from a picture that is upright already.
func Convert(into Input, picture image.Image) error { return convert(into, picture, orientation{}) }

// orientation says how to show a stored image: first swap its axes, then mirror it.
type orientation struct{ transpose, mirrorX, mirrorY bool }

// orientations gives the meaning of EXIF's tag. Any other value leaves the image as it is stored.
var orientations = map[uint16]orientation{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {transpose: true},
	6: {transpose: true, mirrorX: true},
	7: {transpose: true, mirrorX: true, mirrorY: true},
	8: {transpose: true, mirrorY: true},
}

func (f *format) orientation(file []byte) orientation {
	var tag uint16
	// Damaged metadata are common, and viewers show such an image as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(file), ImageFormat: f.metadata, Sources: imagemeta.EXIF,
		HandleTag: func(info imagemeta.TagInfo) error {
			if info.Tag != "Orientation" {
				return nil
			}
			tag, _ = info.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return orientations[tag]
}
