package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Okabe and Ito's colours, which the colour-blind can tell apart.
var (
	blue    = color.RGBA{R: 0, G: 114, B: 178, A: 255}
	red     = color.RGBA{R: 213, G: 94, B: 0, A: 255}
	green   = color.RGBA{R: 0, G: 158, B: 115, A: 255}
	colours = []color.Color{
		blue, red, green, color.RGBA{R: 204, G: 121, B: 167, A: 255},
		color.RGBA{R: 230, G: 159, B: 0, A: 255}, color.RGBA{R: 86, G: 180, B: 233, A: 255},
	}
)

var fifths = plot.ConstantTicks{
	{Value: 0, Label: "0"}, {Value: 0.2, Label: "0.2"}, {Value: 0.4, Label: "0.4"},
	{Value: 0.6, Label: "0.6"}, {Value: 0.8, Label: "0.8"}, {Value: 1, Label: "1"},
}

// chart is a plot of shares against shares.
type chart struct{ *plot.Plot }

func newChart(p *plot.Plot) chart {
	p.X.Min, p.X.Max = 0, 1
	p.Y.Min, p.Y.Max = 0, 1
	p.Legend.XOffs, p.Legend.YOffs = -plotMargin, plotMargin
	p.Legend.Padding = vg.Millimeter
	p.X.Tick.Marker, p.Y.Tick.Marker = fifths, fifths
	p.Add(plotter.NewGrid())
	return chart{p}
}

// line leaves the points that are NaN out, and an empty label out of the legend.
func (c chart) line(label string, colour color.Color, points plotter.XYs) {
	c.show(label, &plotter.Line{XYs: thinned(points), LineStyle: draw.LineStyle{Color: colour, Width: vg.Points(1.5)}})
}

// guide draws a dashed line to compare with.
func (c chart) guide(label string, from, to plotter.XY) {
	style := draw.LineStyle{Color: color.Gray{Y: 90}, Width: vg.Points(1), Dashes: []vg.Length{4, 3}}
	c.show(label, &plotter.Line{XYs: plotter.XYs{from, to}, LineStyle: style})
}

func (c chart) show(label string, line *plotter.Line) {
	c.Add(line)
	if label != "" {
		c.Legend.Add(label, line)
	}
}

// thinned keeps the points that the eye can tell from the one before.
func thinned(points plotter.XYs) (kept plotter.XYs) {
	const leastStep = 0.002
	for i, p := range points {
		if math.IsNaN(p.X + p.Y) {
			continue
		}
		if kept == nil || i == len(points)-1 || math.Hypot(p.X-kept[len(kept)-1].X, p.Y-kept[len(kept)-1].Y) >= leastStep {
			kept = append(kept, p)
		}
	}
	return kept
}
