package report

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// Results is the times of the small nets, each at several sizes of batch.
type Results struct {
	Machine
	Engines []string // netc, then its peers
	Batches []int
	Rows    []Row
	Threads int
}

// Row is the results for one net.
type Row struct {
	Net     string
	Seconds [][]float64 // of one call, by batch and then by engine
}

func (r Results) conditions() string {
	threads := "one thread"
	if r.Threads > 1 {
		threads = fmt.Sprint(r.Threads, " threads")
	}
	return fmt.Sprintf("float32, %s, %s", threads, r.Processor)
}

// Markdown returns a table with a line for each net and batch, and a note that sums it up. Losses are in bold.
func (r Results) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "| Net | Batch | %s | Speed-up |\n", strings.Join(r.Engines, " | "))
	fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(r.Engines)+2))
	var speedups []float64
	for _, row := range r.Rows {
		for i, seconds := range row.Seconds {
			fmt.Fprintf(&text, "| %s | %d |", row.Net, r.Batches[i])
			for _, s := range seconds {
				fmt.Fprintf(&text, " %s |", figure(s*1e6, 3))
			}
			speedup := slices.Min(seconds[1:]) / seconds[0]
			speedups = append(speedups, speedup)
			fmt.Fprintf(&text, " %s |\n", speedupCell(speedup))
		}
	}
	fmt.Fprintf(&text, "\nMicroseconds for one call. The speed-up is over the faster peer: its geometric mean is %s and its least %s.\n",
		times(stat.GeometricMean(speedups, nil)), times(slices.Min(speedups)))
	fmt.Fprintf(&text, "Measured in %s, with %s.\n", r.conditions(), strings.Join(r.Software, ", "))
	return text.String()
}

// Chart has a panel for each batch, and in it a bar for each net and peer.
func (r Results) Chart() Chart {
	var band Band
	for _, row := range r.Rows {
		band.Rows = append(band.Rows, row.Net)
	}
	for batch, size := range r.Batches {
		panel := Panel{Title: "One example", Bars: map[string][]Bar{}}
		if size > 1 {
			panel.Title = fmt.Sprint("A batch of ", size)
		}
		for _, row := range r.Rows {
			own := row.Seconds[batch][0]
			for peer, seconds := range row.Seconds[batch][1:] {
				panel.Bars[row.Net] = append(panel.Bars[row.Net], Bar{peer, seconds / own})
			}
		}
		band.Panels = append(band.Panels, panel)
	}
	return Chart{Title: "How many times faster netc predicts", Note: r.conditions(), Peers: r.Engines[1:], Bands: []Band{band}}
}
