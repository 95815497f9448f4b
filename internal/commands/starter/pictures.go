package starter

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/images"
	"github.com/netc/netc/internal/input/data"
)

// picturePlan fills in pictures.net.tmpl.
type picturePlan struct {
	labelledPlan
	pictureShape
	Base *published // or nil
}

// pictureShape is the shape of an image input.
type pictureShape struct{ Channels, Height, Width int }

// The side to which larger or mixed pictures are scaled, and that at which pooling stops.
const largestSide, smallestSide = 64, 4

func forPictures(o Options, pictures []data.File, base *published) (*Net, error) {
	if base != nil && base.takesText {
		return nil, base.unsuited("pictures")
	}
	labelled, err := newLabelledPlan(o, pictures, "photo")
	if err != nil {
		return nil, err
	}
	sample := spreadSample(pictures)
	shape, err := chooseShape(sample)
	if err != nil {
		return nil, err
	}
	plan := &picturePlan{labelled, shape, base}
	if base != nil {
		plan.recipe = headRecipe(len(pictures))
		plan.validate(false, false) // thumbnails say nothing of what such a model sees
		return render("pictures", plan)
	}
	thumbnails, err := readEach(sample, shape.thumbnail)
	if err != nil {
		return nil, err
	}
	plan.recipe = pictureRecipe(len(pictures))
	plan.validate(filesCouldBeNoise(sample, thumbnails), false)
	return render("pictures", plan)
}

func (p *picturePlan) notes() []string {
	count := english.Plural(p.Files, "image", "")
	if p.Base != nil {
		return append(p.notesOn(count), p.Base.notes...)
	}
	return p.notesOn(fmt.Sprintf("%s as %s", count, p.Shape()))
}

// chooseShape keeps the size of small pictures that all have one, and colour if any has it.
func chooseShape(pictures []data.File) (pictureShape, error) {
	configs, err := readEach(pictures, images.DecodeConfig)
	if err != nil {
		return pictureShape{}, err
	}
	shape := pictureShape{Channels: 1}
	var sizes []image.Point
	for _, config := range configs {
		sizes = append(sizes, image.Pt(config.Width, config.Height))
		if config.ColorModel != color.GrayModel && config.ColorModel != color.Gray16Model {
			shape.Channels = 3
		}
	}
	slices.SortFunc(sizes, func(a, b image.Point) int { return cmp.Or(min(a.X, a.Y)-min(b.X, b.Y), a.X-b.X, a.Y-b.Y) })
	median := sizes[len(sizes)/2]
	shape.Width, shape.Height = median.X, median.Y
	if sizes[0] != sizes[len(sizes)-1] || max(median.X, median.Y) > largestSide {
		shape.Width = min(median.X, median.Y, largestSide)
		shape.Height = shape.Width
	}
	return shape, nil
}

// Shape spells the sizes.
func (s pictureShape) Shape() string {
	return fmt.Sprintf("[%d, %d, %d]", s.Channels, s.Height, s.Width)
}

// Shift is how far training moves a picture.
func (s pictureShape) Shift() int { return max(min(s.Width, s.Height)/16, 1) }

// Stages has the channels of each convolution that halves the picture.
func (s pictureShape) Stages() (stages []string) {
	for side, channels := min(s.Width, s.Height), 16; side > smallestSide; side, channels = side/2, 2*channels {
		stages = append(stages, fmt.Sprint(channels))
	}
	return stages
}

func (s pictureShape) thumbnail(file io.Reader) ([]float32, error) {
	const side = 8
	values := make([]float32, s.Channels*side*side)
	return values, images.Decode(images.Input{Values: values, Channels: s.Channels, Height: side, Width: side, High: 1}, file)
}
