package report

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/netc/netc/internal/commands/score"
)

// eachCurve draws a line for each class that has a curve. It names them if they can all have colours of their own.
func (c chart) eachCurve(t *score.Tally, points func(score.Curve) plotter.XYs) {
	ranked := t.Beliefs.Ranked()
	for i, class := range ranked {
		label := ""
		colour := color.Color(color.NRGBA{R: blue.R, G: blue.G, B: blue.B, A: 140})
		if len(ranked) <= len(colours) {
			label = fmt.Sprintf("%.30s", className(t, class))
			colour = colours[i]
		}
		c.line(label, colour, points(t.Beliefs.Curve(class)))
	}
}

func roc(t *score.Tally) (*plot.Plot, error) {
	c := newChart(titled(t, "false positive rate", "recall", score.AUC))
	c.eachCurve(t, func(curve score.Curve) plotter.XYs {
		points := plotter.XYs{{}}
		for _, cut := range curve {
			points = append(points, plotter.XY{X: cut.FalseAlarms(), Y: cut.Recall()})
		}
		return points
	})
	c.guide(score.Constant, plotter.XY{}, plotter.XY{X: 1, Y: 1})
	return c.Plot, nil
}

// precisionAndRecall draws steps, the area under which is the average precision.
func precisionAndRecall(t *score.Tally) (*plot.Plot, error) {
	c := newChart(titled(t, "recall", "precision", score.AveragePrecision))
	c.eachCurve(t, func(curve score.Curve) (points plotter.XYs) {
		before := 0.0
		for _, cut := range curve {
			points = append(points, plotter.XY{X: before, Y: cut.Precision()}, plotter.XY{X: cut.Recall(), Y: cut.Precision()})
			before = cut.Recall()
		}
		return points
	})
	c.level(t, score.AveragePrecision)
	c.Legend.Left, c.Legend.XOffs = true, plotMargin
	return c.Plot, nil
}

// level draws the constant's value of a figure.
func (c chart) level(t *score.Tally, figure string) {
	value := Figures(t.Baselines()[0].Figures).value(figure)
	c.guide(score.Constant, plotter.XY{Y: value}, plotter.XY{X: 1, Y: value})
}

// thresholds draws each class's F1 at every threshold. Of two classes it adds precision, recall and the threshold that is chosen.
func (e Evaluation) thresholds(t *score.Tally) (*plot.Plot, error) {
	c := newChart(titled(t, "threshold", score.F1, score.F1))
	c.X.Max, c.Legend.XOffs = 1.3, 0 // the lines may fill any corner, so the legend gets room of its own
	if !t.HasThreshold() {
		c.eachCurve(t, func(curve score.Curve) plotter.XYs { return byThreshold(curve, score.Class.F1) })
		return c.Plot, nil
	}
	curve := t.Beliefs.Curve(t.Positive)
	c.Y.Label.Text = "f1, precision and recall"
	c.line(score.F1, blue, byThreshold(curve, score.Class.F1))
	c.line(score.Precision, red, byThreshold(curve, score.Class.Precision))
	c.line(score.Recall, green, byThreshold(curve, score.Class.Recall))
	c.level(t, score.F1)
	if chosen, found := t.Threshold(e.Goal); found {
		c.line(fmt.Sprint(chosen.Value), color.Black, plotter.XYs{{X: chosen.Value}, {X: chosen.Value, Y: 1}})
	}
	return c.Plot, nil
}

// byThreshold returns steps, since a cut holds for every threshold down to the next.
func byThreshold(curve score.Curve, measure func(score.Class) float64) (points plotter.XYs) {
	for i, cut := range curve {
		value := measure(cut.Class)
		points = append(points, plotter.XY{X: cut.Chance, Y: value}, plotter.XY{X: curve.Below(i), Y: value})
	}
	return points
}
