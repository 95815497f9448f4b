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

// Markdown returns a table with a line for each race, and one that sums up each setting. Losses are in bold.
func (s Survey) Markdown() string {
	var races, summary strings.Builder
	fmt.Fprintf(&races, "| Model | Setting | netc | %s | Speed-up |\n", strings.Join(s.Peers, " | "))
	fmt.Fprintf(&races, "|---|---|%s\n", strings.Repeat("--:|", len(s.Peers)+2))
	fmt.Fprint(&summary, "| Setting | Geometric mean | Least |\n|---|--:|--:|\n")
	for _, series := range slices.Concat(s.Bands...) {
		var speedups []float64
		for _, race := range series.Races {
			speedup := s.fastest(race).Ratio
			speedups = append(speedups, speedup)
			fmt.Fprintf(&races, "| %s | %s | %s | %s |\n", race.Model, series.Setting, s.milliseconds(race), speedupCell(speedup))
		}
		if speedups != nil {
			mean := stat.GeometricMean(speedups, nil)
			fmt.Fprintf(&summary, "| %s | %s | %s |\n", series.Setting, speedupCell(mean), speedupCell(slices.Min(speedups)))
		}
	}
	return fmt.Sprintf("%s\n%s\nMilliseconds for one call. The speed-up is over the fastest peer.\nMeasured on %s, with %s.\n",
		&races, &summary, s.Processor, strings.Join(s.Software, ", "))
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
	chart := Chart{Title: "How many times faster netc predicts than the fastest peer", Note: s.Processor, Peers: s.Peers}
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
