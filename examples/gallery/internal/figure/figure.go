// Package figure draws the results of the examples.
package figure

import (
	"bytes"
	"fmt"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/netc/netc/examples/gallery/internal/must"
)

func init() {
	plot.DefaultFont.Variant = "Sans"
	plotter.DefaultFont = plot.DefaultFont
}

// Panel is a plot with its size in pixels.
type Panel struct {
	*plot.Plot
	width, height vg.Length
}

// Save draws panels side by side into result.png.
func Save(panels ...Panel) {
	const margin, path = 12, "result.png"
	var width, height vg.Length
	for _, p := range panels {
		width, height = width+p.width+2*margin, max(height, p.height+2*margin)
	}
	canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(int(vg.Inch)))
	var left vg.Length
	for _, p := range panels {
		corner := vg.Point{X: left + margin, Y: height - p.height - margin}
		area := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: p.width, Y: p.height})}
		p.Draw(draw.Canvas{Canvas: canvas, Rectangle: area})
		left = area.Max.X + margin
	}
	var png bytes.Buffer
	must.Get(vgimg.PngCanvas{Canvas: canvas}.WriteTo(&png))
	must.Succeed(os.WriteFile(path, png.Bytes(), 0o666))
	fmt.Println("wrote", path)
}
