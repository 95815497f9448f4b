package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes, in points.
const (
	width      = 620
	margin     = 8
	headHeight = 40 // the title and the legend
	axesHeight = 40 // a panel's title and ticks
	nameWidth  = 90
	rowHeight  = 23
	barHeight  = 9
)

var peerColours = []color.Color{color.RGBA{0x1f, 0x6f, 0xb5, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}}

// SaveChart draws each peer's time as a multiple of netc's, in a panel for each batch. The scale is logarithmic
// and bars start from 1, so a loss points left and is as long as the same win.
func (r Results) SaveChart(path string) error {
	height := vg.Length(2*margin + headHeight + axesHeight + rowHeight*len(r.Rows))
	canvas, err := draw.NewFormattedCanvas(width, height, strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	page := draw.New(canvas)
	page.SetColor(color.White) // for pages with a dark theme
	page.Fill(page.Path())
	page = draw.Crop(page, margin, -margin, margin, -margin)
	r.drawHead(page)

	body := draw.Crop(page, nameWidth, 0, 0, -headHeight)
	tiles := draw.Tiles{Rows: 1, Cols: len(r.Batches), PadX: 2 * margin}
	for batch := range r.Batches {
		panel, err := r.panel(batch)
		if err != nil {
			return err
		}
		tile := tiles.At(body, batch, 0)
		panel.Draw(tile)
		if batch == 0 {
			area := panel.DataCanvas(tile)
			for i, row := range r.Rows {
				page.FillText(style(11), vg.Point{X: page.Min.X, Y: area.Y(panel.Y.Norm(-float64(i)))}, row.Net)
			}
		}
	}

	var content bytes.Buffer
	if _, err := canvas.WriteTo(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}

func (r Results) drawHead(page draw.Canvas) {
	page.FillText(style(14), vg.Point{X: page.Min.X, Y: page.Max.Y - 7}, "How many times faster netc predicts")
	note := style(10)
	note.Color = color.Gray{Y: 0x60}
	page.FillText(note, vg.Point{X: page.Min.X, Y: page.Max.Y - 24}, r.conditions()+". Left of 1×, netc is slower.")

	legend := plot.NewLegend()
	legend.Top, legend.TextStyle, legend.Padding = true, style(11), 3
	legend.TextStyle.YAlign = text.YBottom
	for peer, name := range r.Engines[1:] {
		legend.Add("than "+name+" ", &plotter.BarChart{Color: peerColours[peer]})
	}
	legend.Draw(page)
}

// panel plots base-2 logarithms, with the first net at 0 and the others below it.
func (r Results) panel(batch int) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text = "One example"
	if size := r.Batches[batch]; size > 1 {
		p.Title.Text = fmt.Sprint("A batch of ", size)
	}
	p.Title.TextStyle.Font = sans(11)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 0xe4}, nil
	p.Add(grid)

	peers := len(r.Engines) - 1
	for peer := range peers {
		var tips plotter.XYLabels
		var lengths plotter.Values
		for i, row := range r.Rows {
			ratio := row.ratio(batch, peer)
			lengths = append(lengths, math.Log2(ratio))
			tips.XYs = append(tips.XYs, plotter.XY{X: max(0, lengths[i]), Y: -float64(i)})
			tips.Labels = append(tips.Labels, times(ratio))
		}
		slices.Reverse(lengths)
		bars, err := plotter.NewBarChart(lengths, barHeight)
		if err != nil {
			return nil, err
		}
		bars.Horizontal, bars.XMin, bars.Offset = true, float64(1-len(r.Rows)), barHeight*vg.Length(peers-1-2*peer)/2
		bars.Color, bars.LineStyle.Width = peerColours[peer], 0
		labels, err := plotter.NewLabels(tips)
		if err != nil {
			return nil, err
		}
		labels.Offset = vg.Point{X: 3, Y: bars.Offset + 1}
		labels.TextStyle = slices.Repeat([]text.Style{style(9)}, len(r.Rows))
		p.Add(bars, labels)
	}

	p.HideY()
	p.Y.Min, p.Y.Max = 0.5-float64(len(r.Rows)), 0.5
	even, err := plotter.NewLine(plotter.XYs{{Y: p.Y.Min}, {Y: p.Y.Max}})
	if err != nil {
		return nil, err
	}
	p.Add(even)
	p.X.Min, p.X.Max = r.extent()
	p.X.Tick.Marker, p.X.Tick.Label.Font = plot.TickerFunc(powersOfTwo), sans(9)
	p.X.Width, p.X.Tick.Length = 0, 0
	return p, nil
}

func (row Row) ratio(batch, peer int) float64 {
	return row.Seconds[batch][1+peer] / row.Seconds[batch][0]
}

// extent returns one range of logarithms for all panels, with room for the labels.
func (r Results) extent() (low, high float64) {
	low = -1
	for _, row := range r.Rows {
		for _, seconds := range row.Seconds {
			low = min(low, math.Log2(slices.Min(seconds)/seconds[0]))
			high = max(high, math.Log2(slices.Max(seconds)/seconds[0]))
		}
	}
	return low, high + (high-low)/8
}

func powersOfTwo(low, high float64) (ticks []plot.Tick) {
	for power := math.Ceil(low); power <= high; power++ {
		ticks = append(ticks, plot.Tick{Value: power, Label: fmt.Sprint(math.Exp2(power), "×")})
	}
	return ticks
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func style(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}
