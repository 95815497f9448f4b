package conformance

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/runtime/safetensors"
)

// testCase is a model with weights and examples.
type testCase struct {
	model   *ir.Model
	batches []int
	values  map[*ir.Variable][]float64 // inputs and targets hold the largest batch
}

const trainerSeed = 7

// newCase draws weights near their starting values, and normal inputs.
func newCase(model *ir.Model, seed uint64, batches ...int) *testCase {
	c := &testCase{model, batches, map[*ir.Variable][]float64{}}
	random := rand.New(rand.NewPCG(seed, 2))
	for i, length := range model.Lengths {
		least := ir.Shortest(ir.Program{{Assigns: model.Outputs}}.Nodes(), ir.FirstLength+ir.Base(i), length.Bound)
		c.values[ir.LengthSettings[i]] = []float64{float64(least + random.IntN(length.Bound+1-least))}
	}
	draw := func(v *ir.Variable, count int, value func() float64) {
		for range count * c.shape(v).Len() {
			c.values[v] = append(c.values[v], float64(float32(value())))
		}
	}
	for _, v := range model.Weights {
		draw(v, 1, func() float64 { return v.Init.Mean + (2*random.Float64()-1)*cmp.Or(v.Init.Uniform+v.Init.Normal, 0.2) })
	}
	for _, v := range slices.Concat(model.Inputs, model.Targets) {
		draw(v, slices.Max(batches), func() float64 {
			switch {
			case v.Classes > 0:
				return float64(random.IntN(v.Classes))
			case v.Role == ir.Target:
				return random.Float64()
			}
			return random.NormFloat64()
		})
	}
	return c
}

// shape returns that of one example, at the case's run-time lengths.
func (c *testCase) shape(v *ir.Variable) ir.Shape {
	shape := v.Shape.Example()
	for i := range c.model.Lengths {
		shape = shape.At(ir.FirstLength+ir.Base(i), int(c.values[ir.LengthSettings[i]][0]))
	}
	return shape
}

func (c *testCase) request(t *testing.T) driver.Request {
	var file bytes.Buffer
	if _, err := safetensors.EncodeWeights(&file, c.named(c.values), nil); err != nil {
		t.Fatal(err)
	}
	batch := slices.Max(c.batches)
	request := driver.Request{
		Weights: file.Bytes(), Batches: c.batches, Seed: trainerSeed,
		Inputs:   c.records(c.model.Inputs, batch),
		Examples: c.records(slices.Concat(c.model.Inputs, c.model.Targets), batch),
	}
	for _, gradient := range c.gradients() {
		request.Learners = append(request.Learners, gradient.Like.Name)
	}
	return request
}

func (c *testCase) named(values map[*ir.Variable][]float64) []safetensors.Weight {
	var weights []safetensors.Weight
	for _, v := range c.model.Weights {
		weights = append(weights, safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: narrow(values[v])})
	}
	return weights
}

// records returns the first examples of some fields, in the form that the driver builds structs from.
func (c *testCase) records(fields []*ir.Variable, count int) (words []float32) {
	integer := func(n int) float32 { return math.Float32frombits(uint32(n)) }
	for i := range count {
		for _, v := range fields {
			shape := c.shape(v)
			for at, value := range c.values[v][i*shape.Len():][:shape.Len()] {
				for axis, dim := range v.Shape.Example() {
					if dim.Varies() && at%shape[axis:].Len() == 0 {
						words = append(words, integer(shape[axis].Size))
					}
				}
				if words = append(words, float32(value)); v.Type == ir.Int {
					words[len(words)-1] = integer(int(value))
				}
			}
		}
	}
	return words
}

func (c *testCase) gradients() (variables []*ir.Variable) {
	if c.model.Training == nil {
		return nil
	}
	for _, n := range (ir.Program{{Assigns: c.model.Training.Updates}}).Nodes() {
		if n.Op == ir.Read && n.Var.Role == ir.Gradient {
			variables = append(variables, n.Var)
		}
	}
	return variables
}

// interpreter evaluates the first step of a new trainer on a batch, with some variables replaced.
func (c *testCase) interpreter(batch int, replaced map[*ir.Variable][]float64) *ir.Interpreter {
	values := maps.Clone(c.values)
	for _, v := range slices.Concat(c.model.Inputs, c.model.Targets) {
		values[v] = values[v][:batch*c.shape(v).Len()]
	}
	if training := c.model.Training; training != nil {
		values[ir.Rate], values[ir.Step] = []float64{training.Rate}, []float64{1}
		values[ir.Seed] = []float64{float64(int32(rand.NewPCG(trainerSeed, 1).Uint64()))}
		for _, update := range training.Updates {
			if update.To.Role == ir.State {
				values[update.To] = make([]float64, update.To.Shape.Len())
			}
		}
	}
	maps.Copy(values, replaced)
	return ir.NewInterpreter(batch, values)
}

// expectedGradients returns a node for each of c.gradients().
func (c *testCase) expectedGradients() []*ir.Node {
	var learners []*ir.Variable
	for _, gradient := range c.gradients() {
		learners = append(learners, gradient.Like)
	}
	return passes.Gradients(c.model.Training.Loss, learners)
}
