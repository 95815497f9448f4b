package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var winAndLoss = Results{
	Engines: []string{"netc", "A", "B"}, Batches: []int{1, 64},
	Rows:    []Row{{"Net", [][]float64{{125e-9, 2e-6, 1e-6}, {4e-3, 2e-3, 12e-3}}}},
	Threads: 2, Processor: "a processor", Software: []string{"A 1", "B 2"},
}

func TestMarkdown(t *testing.T) {
	const want = `| Net | Batch | netc | A | B | Speed-up |
|---|--:|--:|--:|--:|--:|
| Net | 1 | 0.125 | 2.00 | 1.00 | 8.0× |
| Net | 64 | 4000 | 2000 | 12000 | **0.50×** |

Microseconds for one call. The speed-up is over the faster peer: its geometric mean is 2.0× and its least 0.50×.
Measured in float32, 2 threads, a processor, with A 1, B 2.
`
	if got := winAndLoss.Markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestChartLabelsWinsAndLosses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := winAndLoss.SaveChart(path); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, label := range []string{">Net<", ">8.0×<", ">0.50×<", ">3.0×<"} {
		if !strings.Contains(string(svg), label) {
			t.Errorf("the chart lacks %s", label)
		}
	}
}
