package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

// header names the first version of PTX, and the first architecture, with asynchronous copies and TF32.
const header = ".version 7.0\n.target sm_80\n.address_size 64\n\n.extern .shared .align 16 .b8 " + sharedName + "[];\n"

// Compile plans a model for a GPU and writes its kernels. The trace may be nil.
func Compile(model *ir.Model, precision Precision, trace passes.Trace) (*Module, error) {
	return CompileFor(grid.H100, model, precision, trace)
}

// CompileFor is Compile with schedules that suit another device.
func CompileFor(d grid.Device, model *ir.Model, precision Precision, trace passes.Trace) (*Module, error) {
	if len(model.Stored.Codes) > 0 {
		return nil, errors.New("a GPU takes only float32 weights, and these have fewer bits; use the weights from before netc quantize")
	}
	for _, n := range ir.Reachable(model.Roots()...) {
		if n.Op == ir.Suppress || n.Op == ir.Trim {
			return nil, fmt.Errorf("line %d: a GPU has no non-maximum suppression, and no output whose size depends on values; leave out --gpu, or end the net before that", n.Origin.Line)
		}
	}
	m := &Module{Plans: passes.Compile(model, &plan.GPU, trace), Programs: map[*plan.Program]*Program{}}
	for _, p := range m.All() {
		for ; p != nil; p = p.Shorter {
			scheduled, err := grid.Of(p, forms[precision].on(d))
			if err != nil {
				return nil, err
			}
			m.Programs[p] = write(scheduled, precision)
		}
	}
	return m, nil
}

// text collects the kernels of a program. Launches whose code is the same share one.
type text struct {
	Program
	strings.Builder
	precision Precision
	numbers   map[string]int // of each definition
}

func write(scheduled *grid.Program, precision Precision) *Program {
	t := &text{precision: precision, numbers: map[string]int{}}
	t.Program = Program{Sizes: scheduled.Sizes, MaxBatch: scheduled.MaxBatch, Schedule: scheduled}
	t.WriteString(header)
	for _, stage := range scheduled.Stages {
		var tasks []Task
		for _, task := range stage {
			tasks = append(tasks, t.task(task))
		}
		t.Stages = append(t.Stages, tasks)
	}
	p := t.Program
	p.Text = t.String()
	return &p
}

func (t *text) task(from *grid.Task) Task {
	task := Task{After: from.After, Time: ir.Dim{Size: 1}}
	if from.Time != nil {
		task.Time, task.Reversed = from.Time.Axes[0].Dim, from.Time.Reversed
	}
	for _, launch := range from.Launches {
		task.Launches = append(task.Launches, t.launch(launch))
	}
	return task
}

func (t *text) launch(from *grid.Launch) Launch {
	e := newEntry(from, t.precision)
	launch := Launch{Kind: kindOf(from), Blocks: from.Blocks, Pointers: e.pointers, Sizes: e.sizes}
	var labels []string
	for _, p := range from.Parts {
		numberIn(&labels, p.Label)
		launch.FLOPs += p.FLOPs
	}
	launch.Label = strings.Join(labels, "; ")

	definition := e.definition()
	if _, exists := t.numbers[definition]; !exists {
		name := fmt.Sprint(launch.Kind, len(t.Kernels))
		t.numbers[definition] = len(t.Kernels)
		t.Kernels = append(t.Kernels, Kernel{Name: name, Threads: from.Threads, SharedBytes: e.sharedBytes})
		fmt.Fprintf(t, "\n.visible .entry %s%s", name, definition)
	}
	launch.Kernel = t.numbers[definition]
	return launch
}

func kindOf(launch *grid.Launch) string {
	switch {
	case slices.ContainsFunc(launch.Parts, func(p *grid.Part) bool { return p.Kernel.IsProduct() }):
		return "product"
	case slices.ContainsFunc(launch.Parts, func(p *grid.Part) bool { return p.Kernel.Reduces() }):
		return "reduce"
	}
	return "map"
}
