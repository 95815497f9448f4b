package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// The largest error allowed in any element, as a part of the largest magnitude in its tensor.
const (
	valueTolerance    = 5e-5
	gradientTolerance = 5e-4
)

// conform checks everything that the generated code of each case computes.
func conform(t *testing.T, cases []*testCase) {
	const most = 64 // in one process, which never unmaps its guarded memory
	if len(cases) > most {
		conform(t, cases[most:])
		cases = cases[:most]
	}
	for i, results := range run(t, cases) {
		c := cases[i]
		t.Run(c.model.Name, func(t *testing.T) {
			for _, batch := range c.batches {
				c.checkBatch(t, batch, slices.DeleteFunc(slices.Clone(results), func(r driver.Result) bool { return r.Batch != batch }))
			}
			if c.model.Training != nil {
				c.checkSlope(t)
			}
			if t.Failed() {
				t.Logf("net%d:\n%s", i, c.model.Doc)
			}
		})
	}
}

func (c *testCase) checkBatch(t *testing.T, batch int, results []driver.Result) {
	if len(results) == 0 {
		t.Fatalf("no target answered for a batch of %d", batch)
	}
	reference := c.interpreter(batch, nil)
	var gradients []*ir.Node
	if c.model.Training != nil && batch > 0 {
		gradients = c.expectedGradients()
	}
	slopes := c.interpreter(batch, nil)
	for _, r := range results {
		check := checker{t, fmt.Sprintf("%s, batch %d", r.Target, batch)}
		c.checkOutputs(check, "output", reference, r.Outputs, batch)
		if r.Allocations != 0 {
			t.Errorf("%s: %v allocations", check.where, r.Allocations)
		}
		if r.Leaks {
			t.Errorf("%s: NaN or infinity in one example reached the output of another", check.where)
		}
		if c.model.Training == nil || batch == 0 {
			continue
		}
		check.close("loss", []float32{r.Loss}, reference.Value(c.model.Loss), valueTolerance, 0.1)
		check.close("training loss", []float32{r.TrainingLoss}, reference.Value(c.model.Training.Loss), valueTolerance, 0.1)

		// A gradient that is zero in theory is rounding noise in practice, so errors count against the largest.
		floor, given := 1e-3, map[*ir.Variable][]float64{}
		for _, gradient := range gradients {
			floor = max(floor, 0.05*floats.Norm(slopes.Value(gradient), math.Inf(1)))
		}
		for k, v := range c.gradients() {
			check.close("gradient of "+v.Like.Name, r.Gradients[k], slopes.Value(gradients[k]), gradientTolerance, floor)
			given[v] = widen(r.Gradients[k])
		}
		// Adam magnifies that noise, so the update is checked on the gradients that it really had.
		update, updated, stepped := c.interpreter(batch, given), c.decode(t, r.Updated), c.decode(t, r.Stepped)
		for _, assign := range c.model.Training.Updates {
			if updated[assign.To] != nil {
				want := update.Value(assign.Value)
				check.close("updated "+assign.To.Name, narrow(updated[assign.To]), want, valueTolerance, 0.1)
				check.close("stepped "+assign.To.Name, narrow(stepped[assign.To]), want, valueTolerance, 0.1)
			}
		}
		c.checkOutputs(check, "output after Step", c.interpreter(batch, stepped), r.SteppedOutputs, batch)
	}
}

func (c *testCase) checkOutputs(check checker, what string, reference *ir.Interpreter, words []float32, batch int) {
	got := make([][]float32, len(c.model.Outputs))
	for range batch {
		for k, output := range c.model.Outputs {
			size := c.shape(output.To).Len()
			got[k], words = append(got[k], words[:size]...), words[size:]
		}
	}
	for k, output := range c.model.Outputs {
		for i := 0; output.To.Type == ir.Int && i < len(got[k]); i++ {
			got[k][i] = float32(int32(math.Float32bits(got[k][i])))
		}
		check.close(what+" "+output.To.Name, got[k], reference.Value(output.Value), valueTolerance, 0.1)
	}
}

// checkSlope compares the interpreter's own gradients with a finite difference along a random direction.
func (c *testCase) checkSlope(t *testing.T) {
	batch, random := c.batches[0], rand.New(rand.NewPCG(3, 4))
	directions, want := map[*ir.Variable][]float64{}, 0.0
	reference, variables := c.interpreter(batch, nil), c.gradients()
	for k, gradient := range c.expectedGradients() {
		for _, slope := range reference.Value(gradient) {
			step := random.NormFloat64()
			directions[variables[k].Like], want = append(directions[variables[k].Like], step), want+slope*step
		}
	}
	got := fd.Derivative(func(distance float64) float64 {
		moved := map[*ir.Variable][]float64{}
		for v, direction := range directions {
			moved[v] = floats.AddScaledTo(make([]float64, len(direction)), c.values[v], distance, direction)
		}
		return c.interpreter(batch, moved).Value(c.model.Training.Loss)[0]
	}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-9})
	if math.Abs(got-want) > 1e-4*max(math.Abs(want), 1) {
		t.Errorf("the gradients give a slope of %v, but finite differences give %v", want, got)
	}
}

func (c *testCase) decode(t *testing.T, file []byte) map[*ir.Variable][]float64 {
	weights, values := c.named(c.values), map[*ir.Variable][]float64{}
	if err := safetensors.DecodeWeights(file, weights, nil); err != nil {
		t.Fatal(err)
	}
	for i, v := range c.model.Weights {
		values[v] = widen(weights[i].Values)
	}
	return values
}

type checker struct {
	t     *testing.T
	where string
}

// close reports the first element that is off by more than tolerance times the larger of floor and the largest wanted.
func (c checker) close(what string, got []float32, want []float64, tolerance, floor float64) {
	c.t.Helper()
	if len(got) != len(want) {
		c.t.Errorf("%s: %s has %d elements, not %d", c.where, what, len(got), len(want))
		return
	}
	for _, value := range want {
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			floor = max(floor, math.Abs(value))
		}
	}
	for i, value := range widen(got) {
		if value != want[i] && !(math.Abs(value-want[i]) <= tolerance*floor) && !(math.IsNaN(value) && math.IsNaN(want[i])) {
			c.t.Errorf("%s: %s[%d] is %v, not %v", c.where, what, i, value, want[i])
			return
		}
	}
}

func widen(values []float32) []float64  { return convert[float64](values) }
func narrow(values []float64) []float32 { return convert[float32](values) }

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
