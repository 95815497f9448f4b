package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var machine = Machine{"a processor", []string{"A 1", "B 2"}}

var winAndLoss = Results{
	Engines: []string{"netc", "A", "B"}, Batches: []int{1, 64},
	Rows:    []Row{{"Net", [][]float64{{125e-9, 2e-6, 1e-6}, {4e-3, 2e-3, 12e-3}}}},
	Threads: 2, Machine: machine,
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

// B is the faster peer on one row, and A is alone on the other.
var survey = Survey{Machine: machine, Peers: []string{"A", "B"}, Bands: [][]Series{{
	{"float32", []Race{
		{"Big", 2e-3, map[string]float64{"A": 9e-3, "B": 8e-3}, nil},
		{"Odd", 4e-3, map[string]float64{"A": 1e-3}, &Loss{0.0123, 0.4}},
	}},
	{"int8", nil},
}}}

func TestSurveyComparesWithTheFastestPeer(t *testing.T) {
	const want = `| Model | Setting | netc | A | B | Speed-up | Errors |
|---|---|--:|--:|--:|--:|--:|
| Big | float32 | 2.00 | 9.00 | 8.00 | 4.0× |  |
| Odd | float32 | 4.00 | 1.00 |  | **0.25×** | 1.2%; 40% |

| Setting | Geometric mean | Least |
|---|--:|--:|
| float32 | 1.0× | **0.25×** |

` + surveyKey + `
Measured on a processor, with A 1, B 2.
`
	if got := survey.Markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestChartLabelsWinsAndLosses(t *testing.T) {
	for _, c := range []struct {
		report Report
		labels []string
	}{
		{winAndLoss, []string{">Net<", ">8.0×<", ">0.50×<", ">3.0×<", "a processor"}},
		{survey, []string{">Big<", ">4.0×<", ">0.25×<", "a processor"}},
	} {
		path := filepath.Join(t.TempDir(), "chart.svg")
		if err := c.report.Chart().Save(path); err != nil {
			t.Fatal(err)
		}
		svg, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, label := range c.labels {
			if !strings.Contains(string(svg), label) {
				t.Errorf("the chart lacks %s", label)
			}
		}
	}
}
