package conformance

import (
	"cmp"
	"flag"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/internal/tests/emulator"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/grid"
	"github.com/netc/netc/passes/plan"
)

var allOnGPU = flag.Bool("gpu", false, "check the conformance nets on a GPU, real or emulated, in place of the CPU, and assemble all their programs")

// gpuCase is a test case compiled for a GPU.
type gpuCase struct {
	*testCase
	*testing.T
	module    *gpu.Module
	card      emulator.Card
	tolerance float64
}

// smallDevice makes small nets take the schedules that large ones take on a real card.
var smallDevice = func() grid.Device {
	d := grid.H100
	d.Processors, d.Latency, d.Launch = 2, 50, 50
	return d
}()

func onGPU(t *testing.T, c *testCase, d grid.Device, precision gpu.Precision) *gpuCase {
	t.Helper()
	module, err := gpu.CompileFor(d, c.Model, precision, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range module.All() {
		if err := p.Verify(); err != nil {
			t.Fatal(err)
		}
	}
	return &gpuCase{c, t, module, emulator.Open(t), valueTolerance}
}

// conformOnGPU checks every program of each case. They take the two devices in turn.
func conformOnGPU(t *testing.T, cases []*testCase) {
	for i, c := range cases {
		t.Run(c.Model.Name, func(t *testing.T) {
			if len(c.Model.Stored.Codes) > 0 {
				t.Skip("a GPU takes no few-bit weights")
			}
			onGPU(t, c, []grid.Device{grid.H100, smallDevice}[i%2], gpu.Float32).checkAll()
			if t.Failed() {
				t.Log(c.Model.Doc)
			}
		})
	}
}

func (c *gpuCase) checkAll() {
	c.assemble()
	batch := c.Batches[0]
	c.checkOutputs(c.module.One, 1, c.Model.Outputs)
	if c.module.Batch != nil {
		c.checkOutputs(c.module.Batch, batch, c.Model.Outputs)
	}
	for i, entry := range c.Model.Entries {
		c.checkOutputs(c.module.Entries[i].One, 1, entry.Outputs)
	}
	if c.Model.Stream != nil {
		c.checkStream(min(batch, 3))
	}
	if c.Model.Training != nil {
		c.checkOutputs(c.module.Loss, batch, []ir.Assign{{To: ir.Loss, Value: c.Model.Loss}})
		c.checkTraining(batch)
	}
}

func (c *gpuCase) expectSchedule(p *plan.Program, pattern string) {
	if got := c.module.Programs[p].Schedule.String(); !regexp.MustCompile(pattern).MatchString(got) {
		c.Errorf("the schedule has nothing like %s:\n%s", pattern, got)
	}
}

var spills = regexp.MustCompile(`\w+\n.* [1-9]\d* bytes spill stores`)

func (c *gpuCase) assemble() {
	programs := []*plan.Program{c.module.One}
	if *allOnGPU {
		programs = c.module.All()
	} else if c.module.Step != nil {
		programs[0] = c.module.Step
	}
	for _, p := range programs {
		for _, spill := range spills.FindAllString(emulator.Assemble(c.T, c.module.Programs[p].Text), -1) {
			c.Errorf("a kernel spills registers: %s", spill)
		}
	}
}

// given returns the case's values with the settings of a first step, and the optimiser's state.
func (c *gpuCase) given() verify.Values {
	values := maps.Clone(c.Values)
	if training := c.Model.Training; training != nil {
		maps.Copy(values, verify.Values{ir.Rate: {training.Rate}, ir.Step: {1}, ir.Seed: {12345}, ir.Epoch: {0}, ir.Epochs: {3}})
		for _, v := range slices.Concat(ir.Assigned(training.Updates), c.kept()) {
			if v.Role == ir.State {
				values[v] = make([]float64, v.Shape.Len())
			}
		}
	}
	return values
}

// kept returns what Gradient leaves for Update.
func (c *gpuCase) kept() []*ir.Variable {
	kept := slices.Collect(maps.Values(c.module.Kept))
	for _, uses := range c.module.Used {
		kept = append(kept, uses.Counts)
	}
	return kept
}

func (c *gpuCase) interpreter(batch int, more ...verify.Values) *ir.Interpreter {
	values := c.given()
	maps.DeleteFunc(values, func(v *ir.Variable, _ []float64) bool { return v.Shape.HasBatch() })
	return c.Interpreter(batch, append([]verify.Values{values}, more...)...)
}

func (c *gpuCase) load(p *plan.Program, batch int) *onCard {
	return loadOnCard(c.T, c.card, c.module, p, batch, c.given())
}

func (c *gpuCase) compare(what string, got, want []float64, floor float64) {
	c.Helper()
	checker{c.T, "GPU"}.close(what, narrow(got), want, c.tolerance, floor)
}

func (c *gpuCase) checkOutputs(p *plan.Program, batch int, outputs []ir.Assign) {
	got, want := c.load(p, batch).run(), c.interpreter(batch)
	for _, output := range outputs {
		c.compare(output.To.Name, got.get(output.To), want.Value(output.Value), c.Floor)
	}
}

// checkStream gives a stream the examples as its pieces.
func (c *gpuCase) checkStream(pieces int) {
	stream, steps, values := c.Model.Stream, 0, c.given()
	if i := c.Model.Lengths.Context(); i >= 0 {
		steps = int(values[ir.LengthSettings[i]][0])
	}
	for _, v := range stream.State {
		values[v] = make([]float64, v.Shape.Len())
	}
	var caches uint64
	for piece := range pieces {
		for _, v := range c.Model.Inputs {
			values[v] = c.Values[v][piece*c.Shape(v).Len():][:c.Shape(v).Len()]
		}
		c.Model.Lengths.Derive(values, piece*steps)
		given := maps.Clone(values)
		maps.DeleteFunc(given, func(v *ir.Variable, _ []float64) bool { return v.Role == ir.Cache })
		got, want := loadOnCard(c.T, c.card, c.module, c.module.Stream, 1, given), c.Interpreter(1, values)
		caches = cmp.Or(caches, got.regions[plan.Caches])
		got.regions[plan.Caches], got.past = caches, piece*steps
		got.run()
		for _, output := range slices.Concat(stream.Outputs, stream.Next) {
			c.compare(output.To.Name+" of a stream", got.get(output.To), want.Value(output.Value), c.Floor)
		}
		for i, next := range stream.Next {
			values[stream.State[i]] = want.Value(next.Value)
		}
		for _, n := range stream.Appends() {
			values[n.Var] = want.Value(n)
		}
	}
}

// checkTraining checks the gradients, then the update that those give, and then that a fused step does the same.
func (c *gpuCase) checkTraining(batch int) {
	training, want := c.Model.Training, c.interpreter(batch)
	backward := c.load(c.module.Gradient, batch).run()
	c.compare("the loss", backward.get(ir.Loss), want.Value(training.Loss), c.Floor)

	gradients, kept := verify.Values{}, c.given()
	for _, loss := range append([]ir.Assign{{Value: training.Loss}}, training.Objectives...) {
		variables := slices.DeleteFunc(c.Gradients(), func(v *ir.Variable) bool { return v.Of != loss.To })
		var learners []*ir.Variable
		for _, v := range variables {
			learners = append(learners, v.Like)
		}
		for i, gradient := range passes.Gradients(loss.Value, learners) {
			v := variables[i]
			gradients[v] = backward.get(c.module.Kept[v.Like])
			c.compare(v.Name, gradients[v], want.Value(gradient), c.Floor)
		}
	}
	for _, v := range c.kept() {
		kept[v] = backward.get(v)
	}

	update := loadOnCard(c.T, c.card, c.module, c.module.Update, batch, kept).run()
	step, want := c.load(c.module.Step, batch).run(), c.interpreter(batch, gradients)
	for _, assign := range training.Updates {
		next := c.withUnusedRows(assign.To, want.Value(assign.Value), gradients)
		c.compare(assign.To.Name+" after Update", update.get(assign.To), next, c.Floor)
		c.compare(assign.To.Name+" after Step", step.get(assign.To), next, c.Floor)
	}
}

// withUnusedRows leaves the rows of a sparse table, and of its state, as they were where they have no gradient.
func (c *gpuCase) withUnusedRows(v *ir.Variable, next []float64, gradients verify.Values) []float64 {
	next = slices.Clone(next)
	for of, gradient := range gradients {
		if of.Like != v.Owner() || !of.Like.Sparse {
			continue
		}
		before, width := c.given()[v], v.Shape[1:].Len()
		for start := 0; start < len(next); start += width {
			if verify.Magnitude(gradient[start:][:width]) == 0 {
				copy(next[start:][:width], before[start:])
			}
		}
	}
	return next
}
