package report

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var curves = []struct {
	figure, label string
	colour        color.Color
}{
	{"loss", "training", color.RGBA{R: 0, G: 114, B: 178, A: 255}},
	{"validation_loss", "validation", color.RGBA{R: 213, G: 94, B: 0, A: 255}},
	{"test_loss", "test", color.RGBA{R: 0, G: 158, B: 115, A: 255}},
}

// SaveCurves draws each loss against the epoch, and marks the epoch that was kept.
func (t *Training) SaveCurves(path string) error {
	p := newPlot("Loss by epoch", "epoch", "loss")
	p.Add(plotter.NewGrid())
	p.Legend.Top, p.Legend.XOffs, p.Legend.YOffs, p.X.Tick.Marker = true, -plotMargin, -plotMargin/2, plot.TickerFunc(wholeTicks)
	for _, c := range curves {
		points := t.series(c.figure)
		if points == nil {
			continue
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, line.Width = c.colour, vg.Points(1.5)
		if p.Add(line); len(points) <= 30 {
			dots.Color, dots.Shape = line.Color, draw.CircleGlyph{}
			p.Add(dots)
		}
		p.Legend.Add(c.label, line)
	}
	if p.Y.Min > 0 && p.Y.Max > 20*p.Y.Min {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	}
	if kept := t.keptPoints(); kept != nil {
		rings := &plotter.Scatter{XYs: kept, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: vg.Points(5), Shape: draw.RingGlyph{}}}
		p.Add(rings)
		p.Legend.Add("kept", rings)
	}
	return savePicture(path, []*plot.Plot{p}, 1)
}

// keptPoints returns the validation loss of the epoch that was kept, if there is one.
func (t *Training) keptPoints() plotter.XYs {
	for _, figures := range t.Epochs {
		if figures[0] == t.Kept[0] && len(figures) > 2 && figures[2].Name == "validation_loss" {
			return plotter.XYs{{X: figures[0].Value, Y: figures[2].Value}}
		}
	}
	return nil
}

// series returns the finite values of a figure, thinned to what a picture can show.
func (t *Training) series(name string) (points plotter.XYs) {
	const mostPoints = 4000
	for i, figures := range t.Epochs {
		isShown := i < mostPoints || i%(1+len(t.Epochs)/mostPoints) == 0
		for _, figure := range figures {
			if isShown && figure.Name == name && number(figure.Value).isFinite() {
				points = append(points, plotter.XY{X: figures[0].Value, Y: figure.Value})
			}
		}
	}
	return points
}

func wholeTicks(least, most float64) []plot.Tick {
	return slices.DeleteFunc(plainTicks(least, most), func(t plot.Tick) bool { return t.Value != math.Trunc(t.Value) })
}

// plainTicks labels the usual ticks without exponents or trailing zeros.
func plainTicks(least, most float64) []plot.Tick {
	ticks := plot.DefaultTicks{}.Ticks(least, most)
	for i, tick := range ticks {
		if size := math.Abs(tick.Value); !tick.IsMinor() && (size == 0 || 1e-4 < size && size < 1e9) {
			ticks[i].Label = strconv.FormatFloat(tick.Value, 'f', -1, 32)
		}
	}
	return ticks
}
