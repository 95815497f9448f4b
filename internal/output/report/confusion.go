package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/netc/netc/internal/commands/score"
)

// mostLabelled is the most classes whose cells have room for their counts at the usual size.
const mostLabelled = 16

// matrix is the classes that occur or are guessed, with the first at the top left.
type matrix struct {
	*score.Tally
	classes []int
}

func (m matrix) Dims() (columns, rows int)     { return len(m.classes), len(m.classes) }
func (m matrix) X(column int) float64          { return float64(column) }
func (m matrix) Y(row int) float64             { return float64(row) }
func (m matrix) truth(row int) int             { return m.classes[len(m.classes)-1-row] }
func (m matrix) count(column, row int) float64 { return m.Confusion[m.truth(row)][m.classes[column]] }

// Z is the root of a cell's share of its row, so that rare classes and rare mistakes both show.
func (m matrix) Z(column, row int) float64 {
	return math.Sqrt(m.count(column, row) / cmp.Or(m.PerClass[m.truth(row)].Occurs, 1))
}

func confusion(t *score.Tally) (*plot.Plot, error) {
	m := matrix{Tally: t}
	longest := 0
	var names []string
	for i, c := range t.PerClass {
		if c.Occurs+c.Guessed > 0 {
			name := fmt.Sprintf("%.30s", className(t, i))
			m.classes = append(m.classes, i)
			names = append(names, name)
			longest = max(longest, len(name))
		}
	}
	blues, err := brewer.GetPalette(brewer.TypeSequential, "Blues", 9)
	if err != nil {
		return nil, err
	}
	p := titled(t, "predicted", "true", score.Accuracy)
	cells := plotter.NewHeatMap(m, blues)
	cells.Min, cells.Max = 0, 1
	p.Add(cells)
	if len(names) <= mostLabelled {
		counts, err := m.labels()
		if err != nil {
			return nil, err
		}
		p.Add(counts)
	}
	p.NominalX(names...)
	if longest*len(names) > 70 {
		p.X.Tick.Label.Rotation = math.Pi / 2
		p.X.Tick.Label.XAlign = draw.XRight
		p.X.Tick.Label.YAlign = draw.YCenter
	}
	slices.Reverse(names)
	p.NominalY(names...)
	p.X.Padding, p.Y.Padding = vg.Millimeter, vg.Millimeter
	return p, nil
}

// spellWeight keeps a count whole, and a sum of weights short.
func spellWeight(weight float64) string {
	if weight >= 100 {
		return strconv.FormatFloat(weight, 'f', 0, 64)
	}
	return strconv.FormatFloat(weight, 'g', 3, 64)
}

func (m matrix) labels() (*plotter.Labels, error) {
	var cells plotter.XYLabels
	for row := range m.classes {
		for column := range m.classes {
			if count := m.count(column, row); count > 0 {
				cells.XYs = append(cells.XYs, plotter.XY{X: m.X(column), Y: m.Y(row)})
				cells.Labels = append(cells.Labels, spellWeight(count))
			}
		}
	}
	labels, err := plotter.NewLabels(cells)
	for i := 0; err == nil && i < len(cells.XYs); i++ {
		style := &labels.TextStyle[i]
		style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
		if m.Z(int(cells.XYs[i].X), int(cells.XYs[i].Y)) > 0.6 {
			style.Color = color.White
		}
	}
	return labels, err
}
