package data

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"slices"

	"github.com/netc/netc/images"
	"github.com/netc/netc/ir"
)

// isMask reports whether v is a target with a class for each pixel, which a picture can supply.
func isMask(v *ir.Variable) bool {
	return v.Role == ir.Target && v.Classes > 0 && len(v.Shape.Example()) == 2 && !v.Shape.Varies()
}

func isPictureTarget(v *ir.Variable) bool { return isMask(v) || v.Role == ir.Target && isImage(v) }

// findLayoutWithMasks is findLayout, except that one column of files may stand for the elements of each mask.
func findLayoutWithMasks(lines []string, variables []*ir.Variable, isBound bool) (layout, error) {
	l, err := findLayout(lines, variables, isBound)
	if err == nil || !slices.ContainsFunc(variables, isMask) {
		return l, err
	}
	asFiles := slices.Clone(variables)
	for i, v := range variables {
		if isMask(v) {
			asFiles[i] = &ir.Variable{Name: v.Name, Role: v.Role, Column: v.Column}
		}
	}
	return findLayout(lines, asFiles, false)
}

// maskReader crops and scales masks as the net's first image is, so that their pixels stay on its.
type maskReader struct{ photo images.Input }

func newMaskReader(v *ir.Variable, all []*ir.Variable) *maskReader {
	if i := slices.IndexFunc(all, isImage); i >= 0 {
		return &maskReader{imageInput(all[i], nil)}
	}
	shape := v.Shape.Example().Sizes()
	return &maskReader{images.Input{Height: shape[0], Width: shape[1], Stretch: true}}
}

// read appends a row. Each element takes the nearest pixel, since a blend of classes is none; a letterbox's border is class 0.
func (m *maskReader) read(to *Column, path string) error {
	mask, err := ReadMask(path)
	if err != nil {
		return err
	}
	v := to.Variable
	if v.Classes == 2 && mask.IsBlackAndWhite() {
		mask.threshold()
	}
	if greatest := mask.Greatest(); greatest >= v.Classes {
		return fmt.Errorf("%s has a pixel of %d, but the classes of %s are 0 to %d", Plain(path), greatest, v.Name, v.Classes-1)
	}
	shape := v.Shape.Example().Sizes()
	frame := images.FrameOf(m.photo, mask.bounds)
	values := to.AddRow(shape)
	centre := func(i, size, photoSize int) float32 { return (float32(i) + 0.5) * float32(photoSize) / float32(size) }
	for i := range values {
		x, y := frame.Point(centre(i%shape[1], shape[1], m.photo.Width), centre(i/shape[1], shape[0], m.photo.Height))
		if p := image.Pt(int(math.Floor(float64(x))), int(math.Floor(float64(y)))); p.In(mask.bounds) {
			values[i] = float32(mask.pixels[p.Y*mask.bounds.Dx()+p.X])
		}
	}
	return nil
}

// Mask is a picture whose pixels are numbers: levels of grey, or places in a palette of colours.
type Mask struct {
	bounds    image.Rectangle // from 0, 0
	pixels    []uint16
	isIndexed bool
}

// ReadMask decodes a file.
func ReadMask(path string) (*Mask, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	mask, err := decodeMask(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Plain(path), err)
	}
	return mask, nil
}

func decodeMask(content []byte) (*Mask, error) {
	if _, err := images.DecodeConfig(bytes.NewReader(content)); err != nil { // which has the limits
		return nil, err
	}
	picture, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("the image cannot be decoded: %w", err)
	}
	bounds := picture.Bounds()
	indexed, hasPalette := picture.(*image.Paletted)
	m := &Mask{bounds: bounds.Sub(bounds.Min), isIndexed: hasPalette && slices.ContainsFunc(indexed.Palette, isColoured)}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := picture.At(x, y)
			switch deep, isDeep := c.(color.Gray16); {
			case m.isIndexed:
				m.pixels = append(m.pixels, uint16(indexed.ColorIndexAt(x, y)))
			case isDeep:
				m.pixels = append(m.pixels, deep.Y)
			case isColoured(c):
				return nil, fmt.Errorf("the pixel at %d, %d has a colour, which is no class; save the mask in grey or with a palette", x, y)
			default:
				level, _, _, _ := c.RGBA()
				m.pixels = append(m.pixels, uint16(level>>8))
			}
		}
	}
	return m, nil
}

func isColoured(c color.Color) bool {
	r, g, b, _ := c.RGBA()
	return r != g || g != b
}

// midGrey parts black from white.
const midGrey = 128

// Greatest returns the greatest of the pixels.
func (m *Mask) Greatest() int {
	greatest := uint16(0)
	for _, pixel := range m.pixels {
		greatest = max(greatest, pixel)
	}
	return int(greatest)
}

// IsBlackAndWhite reports whether the mask shows its second class as bright, and not as 1.
func (m *Mask) IsBlackAndWhite() bool { return !m.isIndexed && m.Greatest() >= midGrey }

func (m *Mask) threshold() {
	for i, pixel := range m.pixels {
		m.pixels[i] = min(pixel/midGrey, 1)
	}
}
