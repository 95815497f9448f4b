package report

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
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
		return fmt.Errorf("%s: the name of a picture must end in .png, .svg or .pdf", path)
	}
	return nil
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
	return atomicwriter.WriteFile(path, picture.Bytes(), 0o644)
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.X.Label.Text, p.Y.Label.Text = title, plotMargin, x, y
	return p
}
