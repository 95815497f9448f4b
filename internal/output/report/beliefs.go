package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/netc/netc/internal/commands/score"
)

var paleGrey = color.Gray{Y: 210}

// calibration draws how often the net is right against how sure it is, above how often it is that sure.
func calibration(t *score.Tally) (*plot.Plot, error) {
	x, y := "probability of the likeliest class", "how often it is right"
	if t.Classes() == 2 {
		x, y = "probability", "how often it comes true"
	}
	c := newChart(titled(t, x, y, score.CalibrationError, score.Brier))
	var weights [score.Bins]float64
	var points plotter.XYs
	for i, bin := range t.Beliefs.Calibration {
		weights[i] = bin.Weight
		if bin.Weight > 0 {
			points = append(points, plotter.XY{X: bin.Chance / bin.Weight, Y: bin.Right / bin.Weight})
		}
	}
	c.bars("share of the answers", paleGrey, weights, 0.05, 0.95)
	c.guide("calibrated", plotter.XY{}, plotter.XY{X: 1, Y: 1})
	c.line("net", blue, points)
	c.Add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: blue, Radius: vg.Points(3), Shape: draw.CircleGlyph{}}})
	c.legendAtTopLeft()
	return c.Plot, nil
}

// losses shows whether the log loss comes from many doubtful answers or from a few that are sure and wrong.
func losses(t *score.Tally) (*plot.Plot, error) {
	c := newChart(titled(t, "probability of the true class", "share", score.LogLoss))
	var weights, losses [score.Bins]float64
	for i, bin := range t.Beliefs.Losses {
		weights[i], losses[i] = bin.Weight, bin.Loss
	}
	c.bars("of the answers", paleGrey, weights, 0.1, 0.5)
	c.bars("of the log loss", blue, losses, 0.5, 0.9)
	// The constant's loss is that of giving this probability to every true class.
	even := math.Exp(-Figures(t.Baselines()[0].Figures).value(score.LogLoss))
	c.guide("as good as the constant", plotter.XY{X: even}, plotter.XY{X: even, Y: 1})
	c.legendAtTopLeft()
	return c.Plot, nil
}

// bars draws each bin's share of the whole, over the same part of its width.
func (c chart) bars(label string, colour color.Color, amounts [score.Bins]float64, from, to float64) {
	whole := 0.0
	for _, amount := range amounts {
		whole += amount
	}
	bars := &plotter.Histogram{FillColor: colour, LineStyle: draw.LineStyle{Color: colour, Width: vg.Points(0.1)}}
	for i, amount := range amounts {
		if amount > 0 {
			bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: (float64(i) + from) / score.Bins, Max: (float64(i) + to) / score.Bins, Weight: amount / whole})
		}
	}
	c.Add(bars)
	c.Legend.Add(label, bars)
}

func (c chart) legendAtTopLeft() {
	c.Legend.Top, c.Legend.Left = true, true
	c.Legend.XOffs, c.Legend.YOffs = plotMargin, -plotMargin
}
