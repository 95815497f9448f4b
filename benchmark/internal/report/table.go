package report

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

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
			cell := times(speedup)
			if speedup < 1 {
				cell = "**" + cell + "**"
			}
			fmt.Fprintf(&text, " %s |\n", cell)
		}
	}
	fmt.Fprintf(&text, "\nMicroseconds for one call. The speed-up is over the faster peer: its geometric mean is %s and its least %s.\n",
		times(stat.GeometricMean(speedups, nil)), times(slices.Min(speedups)))
	fmt.Fprintf(&text, "Measured in %s, with %s.\n", r.conditions(), strings.Join(r.Software, ", "))
	return text.String()
}
