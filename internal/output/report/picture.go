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

// The size of one plot. A picture has its plots side by side.
const (
	plotWidth  = 16 * vg.Centimeter
	plotHeight = 13 * vg.Centimeter
	plotMargin = 4 * vg.Millimeter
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

// SavePicture draws a confusion matrix for each target that has classes, and the guesses against the truth for each quantity.
func (e Evaluation) SavePicture(path string) error {
	var plots []*plot.Plot
	scale := vg.Length(1)
	for _, t := range e.Tallies {
		picture := scatter
		switch {
		case t.Confusion != nil:
			picture, scale = confusion, max(scale, vg.Length(len(classesOf(t)))/(2*mostLabelled))
		case t.Sample == nil:
			continue
		}
		p, err := picture(t)
		if err != nil {
			return fmt.Errorf("drawing %s: %w", t.Target.Name, err)
		}
		plots = append(plots, p)
	}
	if plots == nil {
		return fmt.Errorf("there is nothing to draw: no output predicts a quantity, or one of up to %d classes", score.MostConfused)
	}
	return savePicture(path, plots, scale)
}

func savePicture(path string, plots []*plot.Plot, scale vg.Length) error {
	canvas, err := draw.NewFormattedCanvas(scale*plotWidth*vg.Length(len(plots)), scale*plotHeight, pictureFormat(path))
	if err != nil {
		return err
	}
	tiles := draw.Tiles{Rows: 1, Cols: len(plots), PadX: 2 * plotMargin, PadLeft: plotMargin, PadRight: plotMargin, PadTop: plotMargin, PadBottom: plotMargin}
	for i, p := range plots {
		p.Draw(tiles.At(draw.New(canvas), i, 0))
	}
	var picture bytes.Buffer
	if _, err := canvas.WriteTo(&picture); err != nil {
		return err
	}
	return atomicfile.WriteFile(path, picture.Bytes())
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.X.Label.Text, p.Y.Label.Text = title, plotMargin, x, y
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

func titled(t *score.Tally, x, y string) *plot.Plot {
	return newPlot(t.Target.Name+":  "+Figures(t.Figures()).String(), x, y)
}
