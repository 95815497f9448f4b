package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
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
	headHeight = 40 // the title and the note
	axesHeight = 40 // a panel's title and ticks
	barHeight  = 9
	rowGap     = 5
)

var peerColours = []color.Color{
	color.RGBA{0x1f, 0x6f, 0xb5, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
}

// Chart shows peers' times as multiples of netc's. All panels have one scale. It is logarithmic and bars start
// from 1, so a loss points left and is as long as the same win.
type Chart struct {
	Title, Note string
	Peers       []string
	Bands       []Band // from the top
}

// Band is panels side by side, which share the names of their rows.
type Band struct {
	Rows   []string
	Panels []Panel
}

// Panel holds the bars of each row that has any.
type Panel struct {
	Title string
	Bars  map[string][]Bar
}

// Bar is one peer's time over netc's.
type Bar struct {
	Peer  int
	Ratio float64
}

// Save draws the chart in the format that the path's extension names.
func (c Chart) Save(path string) error {
	height := vg.Length(2*margin + headHeight)
	for _, band := range c.Bands {
		height += band.height()
	}
	canvas, err := draw.NewFormattedCanvas(width, height, strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	page := draw.New(canvas)
	page.SetColor(color.White) // for pages with a dark theme
	page.Fill(page.Path())
	page = draw.Crop(page, margin, -margin, margin, -margin)
	c.drawHead(page)
	page.Max.Y -= headHeight
	for _, band := range c.Bands {
		page.Min.Y = page.Max.Y - band.height()
		if err := c.drawBand(page, band); err != nil {
			return err
		}
		page.Max.Y = page.Min.Y
	}

	var content bytes.Buffer
	if _, err := canvas.WriteTo(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}

func (b Band) height() vg.Length {
	most := 0
	for _, panel := range b.Panels {
		for _, bars := range panel.Bars {
			most = max(most, len(bars))
		}
	}
	return vg.Length(axesHeight + len(b.Rows)*(most*barHeight+rowGap))
}

func (c Chart) drawHead(page draw.Canvas) {
	page.FillText(style(14), vg.Point{X: page.Min.X, Y: page.Max.Y - 7}, c.Title)
	note := style(10)
	note.Color = color.Gray{Y: 0x60}
	page.FillText(note, vg.Point{X: page.Min.X, Y: page.Max.Y - 24}, c.Note+". Left of 1×, netc is slower.")

	legend := plot.NewLegend()
	legend.Top, legend.TextStyle, legend.Padding = true, style(10), 1
	legend.TextStyle.YAlign = text.YBottom
	for peer, name := range c.Peers {
		legend.Add("than "+name+" ", &plotter.BarChart{Color: peerColours[peer]})
	}
	legend.Draw(page)
}

func (c Chart) drawBand(page draw.Canvas, band Band) error {
	body := draw.Crop(page, c.nameWidth()+margin, 0, 0, -rowGap)
	tiles := draw.Tiles{Rows: 1, Cols: len(band.Panels), PadX: 2 * margin}
	for column, panel := range band.Panels {
		p, err := panel.plot(band.Rows)
		if err != nil {
			return err
		}
		p.X.Min, p.X.Max = c.extent()
		tile := tiles.At(body, column, 0)
		p.Draw(tile)
		if column == 0 {
			area := p.DataCanvas(tile)
			for i, name := range band.Rows {
				page.FillText(style(11), vg.Point{X: page.Min.X, Y: area.Y(p.Y.Norm(-float64(i)))}, name)
			}
		}
	}
	return nil
}

func (c Chart) nameWidth() (widest vg.Length) {
	for _, band := range c.Bands {
		for _, name := range band.Rows {
			widest = max(widest, style(11).Width(name))
		}
	}
	return widest
}

// plot shows base-2 logarithms, with the first row at 0 and the others below it.
func (panel Panel) plot(rows []string) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font = panel.Title, sans(11)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 0xe4}, nil
	p.Add(grid)
	for i, name := range rows {
		bars := panel.Bars[name]
		for k, bar := range bars {
			if err := bar.addTo(p, -float64(i), barHeight*vg.Length(len(bars)-1-2*k)/2); err != nil {
				return nil, err
			}
		}
	}

	p.HideY()
	p.Y.Min, p.Y.Max = 0.5-float64(len(rows)), 0.5
	even, err := plotter.NewLine(plotter.XYs{{Y: p.Y.Min}, {Y: p.Y.Max}})
	if err != nil {
		return nil, err
	}
	p.Add(even)
	p.X.Tick.Marker, p.X.Tick.Label.Font = plot.TickerFunc(powersOfTwo), sans(9)
	p.X.Width, p.X.Tick.Length = 0, 0
	return p, nil
}

// addTo draws a bar and its figure, at an offset above the middle of its row.
func (b Bar) addTo(p *plot.Plot, row float64, offset vg.Length) error {
	length := math.Log2(b.Ratio)
	bar, err := plotter.NewBarChart(plotter.Values{length}, barHeight)
	if err != nil {
		return err
	}
	bar.Horizontal, bar.XMin, bar.Offset = true, row, offset
	bar.Color, bar.LineStyle.Width = peerColours[b.Peer], 0
	label, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: max(0, length), Y: row}}, Labels: []string{times(b.Ratio)}})
	if err != nil {
		return err
	}
	label.Offset, label.TextStyle = vg.Point{X: 3, Y: offset + 1}, []text.Style{style(9)}
	p.Add(bar, label)
	return nil
}

// extent returns the range of the logarithms, with room for the labels.
func (c Chart) extent() (low, high float64) {
	low, high = -1, 1
	for _, band := range c.Bands {
		for _, panel := range band.Panels {
			for _, bars := range panel.Bars {
				for _, bar := range bars {
					low = min(low, math.Log2(bar.Ratio))
					high = max(high, math.Log2(bar.Ratio))
				}
			}
		}
	}
	return low, high + (high-low)/6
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
