package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var curves = []struct {
	figure, label string
	colour        color.Color
}{
	{lossName, "training", blue},
	{validationLossName, "validation", red},
	{"test_" + lossName, "test", green},
}

// SaveCurves draws each loss against the epoch, and marks the epoch that was kept.
func (t *Training) SaveCurves(path string) error {
	p := newPlot("Loss by epoch", "epoch", "loss")
	p.Add(plotter.NewGrid())
	p.Legend.Top = true
	p.Legend.XOffs = -plotMargin
	p.Legend.YOffs = -plotMargin / 2
	p.X.Tick.Marker = plot.TickerFunc(wholeTicks)
	for _, c := range curves {
		points := t.series(c.figure)
		if points == nil {
			continue
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color = c.colour
		line.Width = vg.Points(1.5)
		p.Add(line)
		if len(points) <= 30 {
			dots.Color = line.Color
			dots.Shape = draw.CircleGlyph{}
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
		epoch, loss := figures.value(epochName), figures.value(validationLossName)
		if epoch == t.Kept.value(epochName) && number(loss).isFinite() {
			return plotter.XYs{{X: epoch, Y: loss}}
		}
	}
	return nil
}

// series returns the finite values of a figure, thinned to what a picture can show.
func (t *Training) series(name string) (points plotter.XYs) {
	const mostPoints = 4000
	for i, figures := range t.Epochs {
		isShown := i < mostPoints || i%(1+len(t.Epochs)/mostPoints) == 0
		if value := figures.value(name); isShown && number(value).isFinite() {
			points = append(points, plotter.XY{X: figures.value(epochName), Y: value})
		}
	}
	return points
}

func wholeTicks(least, most float64) []plot.Tick {
	return slices.DeleteFunc(plainTicks(least, most), func(t plot.Tick) bool { return t.Value != math.Trunc(t.Value) })
}
