package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tileSide    = 32
	tilePitch   = tileSide + 3
	titleHeight = 22
)

// Square is the pixels of a square image, row by row.
type Square interface {
	[8 * 8]float32 | [16 * 16]float32
}

// Group is some small images under a title.
type Group struct {
	title string
	tiles [][]color.Color
}

// Images shows 0 as paper and 1 as ink.
func Images[S Square](title string, images []S) Group {
	return group(title, images, func(value, _ float32) color.Color {
		return color.Gray{Y: uint8(240 * (1 - min(max(value, 0), 1)))}
	})
}

// Weights shows positive values in red and negative ones in blue, each image on a scale of its own.
func Weights[S Square](title string, images []S) Group {
	return group(title, images, func(value, peak float32) color.Color {
		fade := func(by float32) uint8 { return uint8(240 * (1 - max(by, 0)/peak)) }
		return color.RGBA{R: fade(-value), G: fade(0.8 * max(value, -value)), B: fade(value), A: 255}
	})
}

func group[S Square](title string, images []S, shade func(value, peak float32) color.Color) Group {
	g := Group{title, make([][]color.Color, len(images))}
	for i, image := range images {
		peak := float32(math.SmallestNonzeroFloat32)
		for p := range len(image) {
			peak = max(peak, image[p], -image[p])
		}
		for p := range len(image) {
			g.tiles[i] = append(g.tiles[i], shade(image[p], peak))
		}
	}
	return g
}

// Sheet lays out groups one under another, in rows of some number of images.
func Sheet(columns int, groups ...Group) Panel {
	p := Panel{Plot: plot.New(), width: vg.Length(columns * tilePitch)}
	p.HideAxes()
	p.X.Padding, p.Y.Padding = 0, 0
	p.Add(sheet{columns, groups})
	for _, g := range groups {
		p.height += vg.Length(titleHeight + (len(g.tiles)+columns-1)/columns*tilePitch)
	}
	return p
}

type sheet struct {
	columns int
	groups  []Group
}

// Plot implements plot.Plotter.
func (s sheet) Plot(c draw.Canvas, p *plot.Plot) {
	style := p.Title.TextStyle
	style.XAlign, style.YAlign = text.XLeft, text.YBottom
	top := c.Max.Y
	for _, g := range s.groups {
		top -= titleHeight
		c.FillText(style, vg.Point{X: c.Min.X, Y: top + 2}, g.title)
		for row := range slices.Chunk(g.tiles, s.columns) {
			for i, tile := range row {
				drawTile(c, tile, vg.Point{X: c.Min.X + vg.Length(i*tilePitch), Y: top})
			}
			top -= tilePitch
		}
	}
}

// drawTile fills a square for each pixel, since a canvas would blur a scaled image.
func drawTile(c draw.Canvas, tile []color.Color, topLeft vg.Point) {
	side := int(math.Sqrt(float64(len(tile))))
	size := vg.Length(tileSide / side)
	for i, shade := range tile {
		corner := topLeft.Add(vg.Point{X: vg.Length(i % side), Y: -vg.Length(i/side + 1)}.Scale(size))
		c.SetColor(shade)
		c.Fill(vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: size, Y: size})}.Path())
	}
}
