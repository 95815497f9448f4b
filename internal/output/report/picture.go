package report

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/netc/netc/internal/commands/score"
	"github.com/netc/netc/runtime/atomicfile"
)

// The size of one plot, and how many a picture has side by side.
const (
	plotsAcross = 3
	plotWidth   = 16 * vg.Centimeter
	plotHeight  = 13 * vg.Centimeter
	plotMargin  = 4 * vg.Millimeter
)

func pictureFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// CheckPicture returns an error unless a path's extension is that of a picture.
func CheckPicture(path string) error {
	if !slices.Contains([]string{"png", "svg", "pdf"}, pictureFormat(path)) {
		return errors.New("the name of a picture must end in .png, .svg or .pdf")
	}
	return nil
}

// drawing is one plot of a tally.
type drawing func(*score.Tally) (*plot.Plot, error)

// drawings returns a plot for each figure that a tally has.
func (e Evaluation) drawings(t *score.Tally) []drawing {
	switch {
	case t.Sample != nil:
		return []drawing{scatter}
	case t.Confusion == nil:
		return nil
	case t.Beliefs == nil:
		return []drawing{confusion}
	case t.Beliefs.Ranked() == nil:
		return []drawing{confusion, calibration, losses}
	}
	return []drawing{confusion, roc, precisionAndRecall, e.thresholds, calibration, losses}
}

// SavePicture draws the plots of all targets.
func (e Evaluation) SavePicture(path string) error {
	var plots []*plot.Plot
	scale := vg.Length(1)
	for _, t := range e.Tallies {
		for _, draw := range e.drawings(t) {
			p, err := draw(t)
			if err != nil {
				return fmt.Errorf("drawing %s: %w", t.Target.Name, err)
			}
			plots = append(plots, p)
		}
		if t.Confusion != nil {
			scale = max(scale, vg.Length(len(classesOf(t)))/(2*mostLabelled))
		}
	}
	if plots == nil {
		return fmt.Errorf("there is nothing to draw: no output predicts a quantity, or one of up to %d classes", score.MostConfused)
	}
	return savePicture(path, plots, scale)
}

func savePicture(path string, plots []*plot.Plot, scale vg.Length) error {
	columns := min(len(plots), plotsAcross)
	rows := (len(plots) + columns - 1) / columns
	canvas, err := draw.NewFormattedCanvas(scale*plotWidth*vg.Length(columns), scale*plotHeight*vg.Length(rows), pictureFormat(path))
	if err != nil {
		return err
	}
	tiles := draw.Tiles{
		Rows: rows, Cols: columns, PadX: 2 * plotMargin, PadY: 2 * plotMargin,
		PadLeft: plotMargin, PadRight: plotMargin, PadTop: plotMargin, PadBottom: plotMargin,
	}
	for i, p := range plots {
		p.Draw(tiles.At(draw.New(canvas), i%columns, i/columns))
	}
	var picture bytes.Buffer
	if _, err := canvas.WriteTo(&picture); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, picture.Bytes())
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text = title
	p.Title.Padding = plotMargin
	p.X.Label.Text, p.Y.Label.Text = x, y
	return p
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

// titled returns a plot under some figures, with those of each baseline on a line below.
func titled(t *score.Tally, x, y string, names ...string) *plot.Plot {
	line := func(figures Figures) string {
		return slices.DeleteFunc(figures, func(f score.Figure) bool { return !slices.Contains(names, f.Name) }).String()
	}
	title := subject(t) + ":  " + line(t.Figures())
	for _, baseline := range t.Baselines() {
		if figures := line(baseline.Figures); figures != "" {
			title += "\n" + baseline.Name + ":  " + figures
		}
	}
	return newPlot(title, x, y)
}
