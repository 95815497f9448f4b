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
	draw := func(v *ir.Variable, count int, value func() float64) {
		for range count * v.Shape.Example().Len() {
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

func (c *testCase) request(t *testing.T) driver.Request {
	var file bytes.Buffer
	if _, err := safetensors.EncodeWeights(&file, c.named(c.values), nil); err != nil {
		t.Fatal(err)
	}
	batch := slices.Max(c.batches)
	request := driver.Request{
		Weights: file.Bytes(), Batches: c.batches, Seed: trainerSeed,
		Inputs:   interleave(c.model.Inputs, c.values, batch),
		Examples: interleave(slices.Concat(c.model.Inputs, c.model.Targets), c.values, batch),
	}
	for _, gradient := range c.gradients() {
		request.Learners = append(request.Learners, gradient.Like.Name)
	}
	return request
}

func (c *testCase) named(values map[*ir.Variable][]float64) []safetensors.Weight {
	var weights []safetensors.Weight
	for _, v := range c.model.Weights {
		weights = append(weights, safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: interleave([]*ir.Variable{v}, values, 1)})
	}
	return weights
}

// interleave returns the bits of a slice of structs that have the variables as fields.
func interleave(fields []*ir.Variable, values map[*ir.Variable][]float64, count int) (words []float32) {
	for i := range count {
		for _, v := range fields {
			size := v.Shape.Example().Len()
			for _, value := range values[v][i*size : (i+1)*size] {
				if v.Type == ir.Int {
					words = append(words, math.Float32frombits(uint32(int32(value))))
				} else {
					words = append(words, float32(value))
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
		values[v] = values[v][:batch*v.Shape.Example().Len()]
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
