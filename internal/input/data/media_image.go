package data

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/netc/netc/images"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// addImage appends a row that decodeImages will fill.
func (c *Column) addImage(path string) error {
	shape := c.Variable.Shape.Example().Sizes()
	if c.Variable.Shape.Varies() {
		err := readImage(path, func(file io.Reader) error {
			own, err := images.DecodeConfig(file)
			size := imageInput(c.Variable, nil).SizeFor(image.Pt(max(own.Width, 1), max(own.Height, 1)))
			shape[1], shape[2] = size.Y, size.X
			return err
		})
		if err != nil {
			return err
		}
	}
	c.AddRow(shape)
	c.images = append(c.images, path)
	return nil
}

// decodeImages works on every core, and reports the first file that fails.
func (c *Column) decodeImages() error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(c.images))
	for row, path := range c.images {
		group.Go(func() error {
			into := imageInput(c.Variable, nil)
			into.Reshape = func(_, _ int) []float32 { return c.Row(row) }
			errs[row] = readImage(path, func(file io.Reader) error { return images.Decode(into, file) })
			return errs[row]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(errs...)
	}
	c.images = nil
	return nil
}

func readImage(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", Plain(path), err)
	}
	return nil
}

func imageInput(v *ir.Variable, values []float32) images.Input {
	shape := v.Shape.Example().Sizes()
	return images.Input{
		Values: values, Channels: shape[0], Height: shape[1], Width: shape[2],
		Resize: v.Image.Resize, Stretch: v.Image.Stretch, Low: float32(v.Image.Low), High: float32(v.Image.High),
		Letterbox: v.Image.Letterbox, Border: float32(v.Image.Border),
		HeightStep: v.Shape.Example()[1].Symbol.Scale, WidthStep: v.Shape.Example()[2].Symbol.Scale,
	}
}

// levelPixels gives bytes from a tensor file the range that the same pixels would get from an image file.
// Other numbers must be in that range already, give or take what a filter overshoots by.
func levelPixels(v *ir.Variable, pixels []float32, dtype safetensors.DType) error {
	input := imageInput(v, pixels)
	middle := (input.Low + input.High) / 2
	span := max(input.High-input.Low, input.Low-input.High)
	for i, pixel := range pixels {
		if dtype == safetensors.U8 {
			pixels[i] = input.Level(pixel / math.MaxUint8)
		} else if pixel < middle-span || pixel > middle+span {
			return fmt.Errorf("%v is far outside the image's range of %v to %v; scale the pixels to that, or save them as unsigned bytes", pixel, input.Low, input.High)
		}
	}
	return nil
}

// putChannelsFirst separates the channels of interleaved pixels.
func putChannelsFirst(pixels []float32, channels int) {
	plane := len(pixels) / channels
	for i, value := range slices.Clone(pixels) {
		pixels[i%channels*plane+i/channels] = value
	}
}
