package figure

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/text"

	"github.com/netc/netc/examples/gallery/internal/must"
)

// Series is a named list of points.
type Series struct {
	Name   string
	Points plotter.XYs
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.Points = append(s.Points, plotter.XY{X: x, Y: y}) }

// Last returns the height of the last point.
func (s *Series) Last() float64 { return s.Points[len(s.Points)-1].Y }

// Mean averages the heights of series whose points have the same places.
func Mean(name string, runs []Series) Series {
	mean := Series{name, make(plotter.XYs, len(runs[0].Points))}
	for _, run := range runs {
		for i, p := range run.Points {
			mean.Points[i] = plotter.XY{X: p.X, Y: mean.Points[i].Y + p.Y/float64(len(runs))}
		}
	}
	return mean
}

func chart(x, y string) Panel {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	return Panel{p, 420, 340}
}

// Lines joins the points of each series. x and y name the axes.
func Lines(x, y string, series ...Series) Panel {
	p := chart(x, y)
	p.Add(plotter.NewGrid())
	p.Legend.Padding = 4
	for i, s := range series {
		line := must.Get(plotter.NewLine(s.Points))
		line.Color, line.Width = plotutil.DarkColors[i+2], 2
		p.Add(line)
		p.Legend.Add(s.Name, line)
	}
	return p
}

// Scatter writes the name of each series, in a colour of its own, at each of its points.
func Scatter(x, y string, series ...Series) Panel {
	p := chart(x, y)
	colours := palette.Rainbow(len(series), 0, 0.9, 1, 0.75, 1).Colors()
	for i, s := range series {
		marks := must.Get(plotter.NewLabels(plotter.XYLabels{XYs: s.Points, Labels: slices.Repeat([]string{s.Name}, len(s.Points))}))
		for j := range marks.TextStyle {
			style := &marks.TextStyle[j]
			style.Color, style.XAlign, style.YAlign = colours[i], text.XCenter, text.YCenter
		}
		p.Add(marks)
	}
	return p
}
