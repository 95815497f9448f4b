package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// Survey is the times of the downloaded architectures, where each peer runs only some of the models.
type Survey struct {
	Machine
	Peers []string
	Bands [][]Series // as the chart lays them out
}

// Series is the models that were timed in one setting.
type Series struct {
	Setting string
	Races   []Race
}

// Race is the seconds that one call of a model takes.
type Race struct {
	Model string
	Netc  float64
	Peers map[string]float64
	Loss  *Loss // only with weights of few bits
}

// Loss is how far the outputs of netc and of its first peer are from those in float32, relative to their length.
type Loss struct{ Netc, Peer float64 }

func (l *Loss) cell() string {
	if l == nil {
		return ""
	}
	return figure(100*l.Netc, 2) + "%; " + figure(100*l.Peer, 2) + "%"
}

// fastest returns the bar of the peer that is hardest to beat.
func (s Survey) fastest(r Race) Bar {
	best := Bar{Ratio: math.Inf(1)}
	for peer, name := range s.Peers {
		if seconds, ran := r.Peers[name]; ran && seconds/r.Netc < best.Ratio {
			best = Bar{peer, seconds / r.Netc}
		}
	}
	return best
}

const surveyKey = `Milliseconds for one call, on one thread unless the setting says otherwise. The speed-up is over the fastest peer.
The errors are netc's and the first peer's: how far the output is from PyTorch's in float32, relative to its length.`

// Markdown returns a table with a line for each race, and one that sums up each setting. Losses are in bold.
func (s Survey) Markdown() string {
	var races, summary strings.Builder
	fmt.Fprintf(&races, "| Model | Setting | netc | %s | Speed-up | Errors |\n", strings.Join(s.Peers, " | "))
	fmt.Fprintf(&races, "|---|---|%s\n", strings.Repeat("--:|", len(s.Peers)+3))
	fmt.Fprint(&summary, "| Setting | Geometric mean | Least |\n|---|--:|--:|\n")
	for _, series := range slices.Concat(s.Bands...) {
		var speedups []float64
		for _, race := range series.Races {
			speedup := s.fastest(race).Ratio
			speedups = append(speedups, speedup)
			cells := []string{race.Model, series.Setting, s.milliseconds(race), speedupCell(speedup), race.Loss.cell()}
			fmt.Fprintf(&races, "| %s |\n", strings.Join(cells, " | "))
		}
		if speedups != nil {
			mean := stat.GeometricMean(speedups, nil)
			fmt.Fprintf(&summary, "| %s | %s | %s |\n", series.Setting, speedupCell(mean), speedupCell(slices.Min(speedups)))
		}
	}
	return fmt.Sprintf("%s\n%s\n%s\nMeasured on %s, with %s.\n", &races, &summary, surveyKey, s.Processor, strings.Join(s.Software, ", "))
}

// milliseconds returns the cells of netc and of each peer.
func (s Survey) milliseconds(r Race) string {
	cells := figure(r.Netc*1e3, 3)
	for _, name := range s.Peers {
		cells += " | "
		if seconds, ran := r.Peers[name]; ran {
			cells += figure(seconds*1e3, 3)
		}
	}
	return cells
}

// Chart has a panel for each setting, and in it a bar for each model, in the colour of its fastest peer.
func (s Survey) Chart() Chart {
	chart := Chart{Title: "How many times faster netc predicts than the fastest peer", Note: s.Processor + ", one thread unless noted", Peers: s.Peers}
	for _, settings := range s.Bands {
		var band Band
		for _, series := range settings {
			panel := Panel{Title: series.Setting, Bars: map[string][]Bar{}}
			for _, race := range series.Races {
				panel.Bars[race.Model] = []Bar{s.fastest(race)}
				if !slices.Contains(band.Rows, race.Model) {
					band.Rows = append(band.Rows, race.Model)
				}
			}
			band.Panels = append(band.Panels, panel)
		}
		if band.Rows != nil {
			chart.Bands = append(chart.Bands, band)
		}
	}
	return chart
}
