package starter

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/netc/netc/images"
	"github.com/netc/netc/internal/input/data"
)

// picturePlan fills in pictures.net.tmpl.
type picturePlan struct {
	Name, Folder            string
	Pictures                int
	Input, Target, Kind     string
	Channels, Height, Width int
	Stages                  []string // the channels of each
	Shift                   int
	recipe
}

// The side to which larger or mixed pictures are scaled, and that at which pooling stops.
const largestSide, smallestSide = 64, 4

func forPictures(o Options) (*Net, error) {
	if o.Task == Regression || len(o.Ignore) > 0 {
		return nil, errors.New("folders give each image a class, so --task regression and --ignore do not apply")
	}
	pictures, err := data.Images.List(o.Path)
	if err != nil {
		return nil, err
	}
	classes, err := folderClasses(o.Path, pictures)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(o.Path)
	if err != nil {
		return nil, err
	}
	if data.IsTrainingPart(path) {
		path = filepath.Dir(path)
	}
	taken := newNamer()
	plan := &picturePlan{
		Name: netName(path), Folder: data.Plain(filepath.Base(path)), Pictures: len(pictures),
		Target: taken.name(cmp.Or(o.Target, "label")), Input: taken.name("photo"), Kind: classType(classes), recipe: pictureRecipe(len(pictures)),
	}
	if err := plan.chooseShape(pictures); err != nil {
		return nil, err
	}
	isNoise, err := picturesCouldBeNoise(pictures, plan.Channels)
	if err != nil {
		return nil, err
	}
	plan.validate(isNoise, false)
	note := fmt.Sprintf("predicts %s, one of %d classes, from %s as [%d, %d, %d]",
		plan.Target, len(classes), english.Plural(len(pictures), "image", ""), plan.Channels, plan.Height, plan.Width)
	return render("pictures.net.tmpl", plan, append([]string{note}, plan.notes()...))
}

func folderClasses(root string, pictures []data.File) (classes []string, err error) {
	if err := data.CheckClasses(pictures); err != nil {
		return nil, err
	}
	for _, picture := range pictures {
		if !utf8.ValidString(picture.Class) {
			return nil, fmt.Errorf("the name of the folder %s is not UTF-8", data.Quote(picture.Class))
		}
		classes = append(classes, data.Tidy(picture.Class))
	}
	classes = slices.Compact(classes)
	if len(classes) == 1 {
		return nil, fmt.Errorf("all images are in the folder %s; put those of each class in a folder of their own or, if that one holds such folders, give --data %s",
			data.Quote(classes...), shellescape.Quote(filepath.Join(root, pictures[0].Class)))
	}
	return classes, nil
}

// chooseShape keeps the size of small pictures that all have one, and colour if any has it. It looks at a sample.
func (p *picturePlan) chooseShape(pictures []data.File) error {
	const sampled = 500
	var sizes []image.Point
	p.Channels = 1
	for i := 0; i < len(pictures); i += 1 + len(pictures)/sampled {
		config, err := readConfig(pictures[i].Path)
		if err != nil {
			return err
		}
		sizes = append(sizes, image.Pt(config.Width, config.Height))
		if config.ColorModel != color.GrayModel && config.ColorModel != color.Gray16Model {
			p.Channels = 3
		}
	}
	slices.SortFunc(sizes, func(a, b image.Point) int { return cmp.Or(min(a.X, a.Y)-min(b.X, b.Y), a.X-b.X, a.Y-b.Y) })
	median := sizes[len(sizes)/2]
	if p.Width, p.Height = median.X, median.Y; sizes[0] != sizes[len(sizes)-1] || max(p.Width, p.Height) > largestSide {
		p.Width = min(median.X, median.Y, largestSide)
		p.Height = p.Width
	}
	side := min(p.Width, p.Height)
	p.Shift = max(side/16, 1)
	for channels := 16; side > smallestSide; side, channels = side/2, 2*channels {
		p.Stages = append(p.Stages, fmt.Sprint(channels))
	}
	return nil
}

// picturesCouldBeNoise compares thumbnails of a sample with their classes.
func picturesCouldBeNoise(pictures []data.File, channels int) (bool, error) {
	const side = 8
	count := min(len(pictures), sampleSize)
	classes, thumbnails := make([]string, count), make([][]float32, count)
	var decoding errgroup.Group
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		picture := pictures[i*len(pictures)/count]
		classes[i], thumbnails[i] = picture.Class, make([]float32, channels*side*side)
		decoding.Go(func() error {
			into := images.Input{Values: thumbnails[i], Channels: channels, Height: side, Width: side, High: 1}
			return readPicture(picture.Path, func(file io.Reader) error { return images.Decode(into, file) })
		})
	}
	if err := decoding.Wait(); err != nil {
		return false, err
	}
	inputs, target := newDistances(count), newDistances(count)
	target.addClasses(classes)
	pixel := make([]float64, count)
	for at := range thumbnails[0] {
		for i, thumbnail := range thumbnails {
			pixel[i] = float64(thumbnail[at])
		}
		inputs.addNumbers(pixel)
	}
	return couldBeNoise(inputs, target), nil
}

func readConfig(path string) (config image.Config, err error) {
	err = readPicture(path, func(file io.Reader) (err error) {
		config, err = images.DecodeConfig(file)
		return err
	})
	return config, err
}

func readPicture(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", data.Plain(path), err)
	}
	return nil
}
