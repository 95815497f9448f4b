package verify

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// batch is how many examples a trial has.
const batch = 3

// values holds the elements of variables.
type values = map[*ir.Variable][]float64

// trial is a model with weights, examples and settings.
type trial struct {
	*ir.Model
	seed   uint64
	random *rand.Rand
	values values

	reference   *ir.Interpreter           // of the whole batch
	knownSlopes map[ir.Assign][][]float64 // of each objective, at those weights
}

func newTrial(model *ir.Model, o Options) *trial {
	t := &trial{Model: model, seed: o.Seed, random: rand.New(rand.NewPCG(o.Seed, 0)), values: values{}, knownSlopes: map[ir.Assign][][]float64{}}
	for i, length := range model.Lengths {
		const reach = 8 // the interpreter takes quadratic time over a recurrence
		least := ir.Shortest(ir.Reachable(model.Roots()...), ir.FirstLength+ir.Base(i), length.Bound)
		t.values[ir.LengthSettings[i]] = []float64{float64(min(least+reach+t.random.IntN(reach), length.Bound))}
	}
	for _, v := range model.Weights {
		for _, w := range o.Weights[v] {
			t.values[v] = append(t.values[v], float64(w))
		}
		if o.AreUntrained {
			t.scatter(v)
		}
	}
	for _, v := range slices.Concat(model.Inputs, model.Targets) {
		for range batch * t.shape(v).Len() {
			x := float64(t.random.Float32()) // suits pixels, probabilities and logarithms alike
			if v.Type != ir.Float {
				x = float64(t.random.IntN(cmp.Or(v.Classes, 2)))
			}
			t.values[v] = append(t.values[v], x)
		}
	}
	if training := model.Training; training != nil {
		t.values[ir.Rate], t.values[ir.Step] = []float64{training.Rate}, []float64{1}
		t.values[ir.Epoch], t.values[ir.Epochs] = []float64{0}, []float64{float64(training.Epochs)}
		t.values[ir.Seed] = []float64{float64(int32(rand.NewPCG(o.Seed, 1).Uint64()))} // the first that a trainer draws
	}
	t.reference = ir.NewInterpreter(batch, t.values)
	return t
}

// scatter moves a weight from its start as training might, so that no bias of 0 hides a term.
func (t *trial) scatter(v *ir.Variable) {
	reach := v.Init.Uniform + v.Init.Normal
	if v.Role == ir.Parameter && !v.Frozen {
		reach = cmp.Or(reach, 0.1)
	}
	for i, w := range t.values[v] {
		switch noise := 2*t.random.Float64() - 1; {
		case math.IsNaN(w): // a statistic
			w = 0.5 + 0.25*noise
		case v.Init.Values == nil || math.IsNaN(v.Init.Values[i]):
			w += reach * noise
		}
		t.values[v][i] = float64(float32(w))
	}
}

// shape returns that of one example, at the trial's run-time lengths.
func (t *trial) shape(v *ir.Variable) ir.Shape {
	shape := v.Shape.Example()
	for i := range t.Lengths {
		shape = shape.At(ir.FirstLength+ir.Base(i), int(t.values[ir.LengthSettings[i]][0]))
	}
	return shape
}

// interpreter evaluates count examples from the first on, with some variables replaced.
func (t *trial) interpreter(first, count int, replaced values) *ir.Interpreter {
	if count == batch && replaced == nil {
		return t.reference
	}
	all := maps.Clone(t.values)
	for _, v := range slices.Concat(t.Inputs, t.Targets) {
		size := t.shape(v).Len()
		all[v] = all[v][first*size:][:count*size]
	}
	maps.Copy(all, replaced)
	return ir.NewInterpreter(count, all)
}

// request returns what asks the driver for some batches of the trial.
func (t *trial) request(batches ...int) driver.Request {
	var weights []safetensors.Weight
	for _, v := range t.Weights {
		weights = append(weights, safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: convert[float32](t.values[v])})
	}
	var file bytes.Buffer
	_, _ = safetensors.EncodeWeights(&file, weights, nil) // a Buffer never fails
	r := driver.Request{
		Weights: file.Bytes(), Batches: batches, Seed: t.seed,
		Inputs: t.encode(t.Inputs), Examples: t.encode(slices.Concat(t.Inputs, t.Targets)),
	}
	for _, gradient := range t.gradients() {
		r.Learners = append(r.Learners, gradient.Like.Name)
	}
	return r
}

// firstClass returns the value that the generated package gives to a variable's class 0.
func firstClass(v *ir.Variable) int {
	if v.Names != nil {
		return 1
	}
	return 0
}

// encode returns some fields of each example as the driver reads them: integers as their bits, slices behind their lengths.
func (t *trial) encode(fields []*ir.Variable) (words []float32) {
	bits := func(n int) float32 { return math.Float32frombits(uint32(n)) }
	for example := range batch {
		for _, v := range fields {
			shape := t.shape(v)
			for i, x := range t.values[v][example*shape.Len():][:shape.Len()] {
				for axis, dim := range v.Shape.Example() {
					if dim.Varies() && i%shape[axis:].Len() == 0 {
						words = append(words, bits(shape[axis].Size))
					}
				}
				if v.Type == ir.Float {
					words = append(words, float32(x))
				} else {
					words = append(words, bits(int(x)+firstClass(v)))
				}
			}
		}
	}
	return words
}

// decode returns the elements of each output, over all the examples that the driver answered for.
func (t *trial) decode(words []float32) [][]float64 {
	outputs := make([][]float64, len(t.Outputs))
	for len(words) > 0 {
		for k, v := range ir.Assigned(t.Outputs) {
			size := t.shape(v).Len()
			for _, word := range words[:size] {
				if v.Type == ir.Float {
					outputs[k] = append(outputs[k], float64(word))
				} else {
					outputs[k] = append(outputs[k], float64(int(int32(math.Float32bits(word)))-firstClass(v)))
				}
			}
			words = words[size:]
		}
	}
	return outputs
}

func convert[To, From float32 | float64](list []From) []To {
	converted := make([]To, len(list))
	for i, x := range list {
		converted[i] = To(x)
	}
	return converted
}
