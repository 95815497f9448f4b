// Package report shows the results of a run as a table and a chart.
package report

import (
	"fmt"
	"math"
	"strconv"
)

// Results is what one run measured.
type Results struct {
	Engines []string // netc, then its peers
	Batches []int
	Rows    []Row

	Threads   int
	Processor string
	Software  []string // names with versions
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

// figure writes a positive number with that many significant digits, or all that stand before the point.
func figure(x float64, digits int) string {
	return strconv.FormatFloat(x, 'f', max(0, digits-1-int(math.Floor(math.Log10(x)))), 64)
}

func times(ratio float64) string { return figure(ratio, 2) + "×" }
