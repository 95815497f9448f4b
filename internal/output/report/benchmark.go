package report

import (
	"fmt"
	"strings"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/commands/engine/wire"
)

// Benchmark is the time of one call, and of each step in it.
type Benchmark struct {
	Cost
	Batch   int    `json:"batch"`
	Target  string `json:"target"`
	Threads int    `json:"threads"`
	Steps   []Cost `json:"steps"`
}

// Cost is the time and the work of a step or a call.
type Cost struct {
	Label   string  `json:"label"`
	Seconds float64 `json:"seconds"`
	FLOPs   float64 `json:"flops"`
	Kind    string  `json:"kind,omitempty"` // of a step
}

// NewBenchmark joins the times that were measured for a call with what the compiler knows of its steps.
func NewBenchmark(call string, batch int, timing wire.Timing, steps []codegen.StepInfo) Benchmark {
	b := Benchmark{Cost{Label: call, Seconds: timing.Seconds}, batch, timing.Target, timing.Threads, make([]Cost, len(steps))}
	for i, step := range steps {
		b.Steps[i] = Cost{step.Label, timing.Steps[i].Seconds(), step.FLOPs * float64(batch), step.Kind}
		b.FLOPs += b.Steps[i].FLOPs
	}
	return b
}

// String returns a table with a line for each step and one for the whole call.
func (b Benchmark) String() string {
	lines := []string{fmt.Sprintf(columns, "µs", "GFLOP/s", "", "kind", "step")}
	for i, step := range b.Steps {
		lines = append(lines, step.line(fmt.Sprint(i+1)))
	}
	total := fmt.Sprintf("%s (batch %d, target %s, threads %d)", b.line(""), b.Batch, b.Target, b.Threads)
	return strings.Join(append(lines, total), "\n")
}

const columns = "%12s %9s %4s %-7s  %s"

func (c Cost) line(number string) string {
	rate := "-"
	if c.FLOPs > 0 && c.Seconds > 0 {
		rate = fmt.Sprintf("%.1f", c.FLOPs/c.Seconds/1e9)
	}
	return fmt.Sprintf(columns, fmt.Sprintf("%.3f", c.Seconds*1e6), rate, number, c.Kind, c.Label)
}
