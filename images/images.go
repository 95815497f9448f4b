// Package images turns PNG, JPEG, BMP, GIF and TIFF files into a net's image inputs. netc reads its training data through
// this package, so a program that uses it gives the net exactly what training did.
//
// netc build copies it into netc_images beside a package that takes images. The copy needs only the standard library.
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
	_ "image/gif" // these imports register their formats
	_ "image/jpeg"
	_ "image/png"
	"io"
	"strings"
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
	Stretch, Letterbox              bool      // two ways to fit the whole image, in place of cropping its centre
	Low, High, Border               float32   // the values of black and of white, and a letterbox's brightness from 0 to 1

	// A side that is a run-time length has a step, of which it is a multiple, and Height or Width is then its bound.
	// Reshape gives the input a size, and returns its Values.
	HeightStep, WidthStep int
	Reshape               func(height, width int) []float32
}

// Recognises reports whether a file that starts with head, of which 16 bytes are enough, is in a known format.
func Recognises(head []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(head))
	return !errors.Is(err, image.ErrFormat)
}

// Decode fills an input from an image file, which it first turns upright as the file's EXIF data say.
func Decode(into Input, r io.Reader) error {
	_, err := Place(into, r)
	return err
}

// Place is Decode, and also returns where it has put the picture, for a net whose results are places in it.
func Place(into Input, r io.Reader) (Frame, error) {
	f, err := readFile(r)
	if err != nil {
		return Frame{}, err
	}
	picture, _, err := image.Decode(bytes.NewReader(f.content))
	if err != nil {
		return Frame{}, undecodable(err)
	}
	switch f.format {
	case "gif":
		picture = onCanvas(picture, f.Config)
	case "tiff":
		mendFax(picture, f.tags)
	}
	return FrameOf(into, f.orientation.upright(picture.Bounds())), convert(into, picture, f.orientation)
}

// DecodeConfig returns the colour model of an image file, and its size when it is upright.
func DecodeConfig(r io.Reader) (image.Config, error) {
	f, err := readFile(r)
	if f.orientation.transpose {
		f.Width, f.Height = f.Height, f.Width
	}
	return f.Config, err
}

// file is an image whose pixels are yet to be decoded.
type file struct {
	image.Config
	content     []byte
	format      string
	tags        tags
	orientation orientation
}

func readFile(r io.Reader) (file, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return file{}, err
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	switch {
	case len(content) == 0:
		return file{}, errors.New("the file is empty")
	case len(content) > MaxFileBytes:
		return file{}, fmt.Errorf("the file is larger than %d MiB", MaxFileBytes>>20)
	case errors.Is(err, image.ErrFormat):
		return file{}, unrecognised(content)
	case err != nil:
		return file{}, undecodable(err)
	case int64(config.Width)*int64(config.Height) > MaxPixels:
		return file{}, fmt.Errorf("the image has %d×%d pixels, but the limit is %d in all", config.Width, config.Height, MaxPixels)
	}
	tags := tagsOf(content, format)
	if err := checkTIFF(tags); err != nil && format == "tiff" {
		return file{}, undecodable(err)
	}
	return file{config, content, format, tags, orientations[tags[orientationTag]]}, nil
}

// unrecognised tells apart the formats whose decoders a program imports for itself, if it has only a copy of this package.
func unrecognised(content []byte) error {
	const advice = `the program has no decoder for the image; add import _ "golang.org/x/image/%s"`
	switch head := string(content[:min(len(content), 10)]); {
	case strings.HasPrefix(head, "BM") && len(head) == 10 && head[6:] == "\x00\x00\x00\x00":
		return fmt.Errorf(advice, "bmp")
	case strings.HasPrefix(head, "II*\x00"), strings.HasPrefix(head, "MM\x00*"):
		return fmt.Errorf(advice, "tiff")
	}
	return errors.New("the file is not a PNG, JPEG, BMP, GIF or TIFF image")
}

func undecodable(err error) error { return fmt.Errorf("the image cannot be decoded: %w", err) }

// Convert fills an input from a picture that is upright already.
func Convert(into Input, picture image.Image) error { return convert(into, picture, orientation{}) }
