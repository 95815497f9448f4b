package report

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/netc/netc/internal/commands/score"
)

// scatter draws the guesses at a quantity against the truth, with the line on which they would be right.
func scatter(t *score.Tally) (*plot.Plot, error) {
	var points plotter.XYs
	for _, a := range t.Sample {
		points = append(points, plotter.XY{X: float64(a.Truth), Y: float64(a.Guess)})
	}
	dots, err := plotter.NewScatter(points)
	if err != nil {
		return nil, err
	}
	dots.Color = color.NRGBA{R: 33, G: 113, B: 181, A: 110}
	dots.Radius = vg.Points(1.5)
	dots.Shape = draw.CircleGlyph{}
	p := titled(t, "true", "predicted", score.RMSE, score.R2)
	p.Add(plotter.NewGrid(), dots)
	p.Add(&plotter.Line{XYs: plotter.XYs{{X: p.X.Min, Y: p.X.Min}, {X: p.X.Max, Y: p.X.Max}}, LineStyle: plotter.DefaultLineStyle})
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(plainTicks), plot.TickerFunc(plainTicks)
	return p, nil
}
