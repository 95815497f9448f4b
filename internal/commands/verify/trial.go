package verify

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// Values holds the elements of variables.
type Values = map[*ir.Variable][]float64

// Trial is a model with weights and examples.
type Trial struct {
	Model   *ir.Model
	Values  Values // the run-time lengths, the weights, and the examples of the largest batch
	Batches []int  // the first so many examples make each
	Seed    uint64 // of the trainer

	// These are for netc's own tests.
	IsThorough bool    // train on every batch, look for allocations and the like, and allow nothing for terms that cancel
	AllowsNaN  bool    // NaN where the interpreter has NaN is right, and no sign of unsuitable examples
	Floor      float64 // errors in a tensor of smaller values count against this
}

// given returns the variables that each example has a value for: the targets, and the inputs of the net and its entries.
func (t *Trial) given() []*ir.Variable {
	given := slices.Concat(t.Model.Inputs, t.Model.Targets)
	for _, entry := range t.Model.Entries {
		for _, v := range entry.Inputs {
			if !slices.Contains(given, v) {
				given = append(given, v)
			}
		}
	}
	return given
}

// DrawLengths chooses each run-time length, given the least and the greatest that the net allows.
func (t *Trial) DrawLengths(choose func(least, bound int) int) {
	for i, length := range t.Model.Lengths {
		if length.Terms != nil {
			continue
		}
		least := ir.Shortest(ir.Reachable(t.Model.Roots()...), ir.FirstLength+ir.Base(i), length.Bound)
		allowed := t.Model.Lengths.Whole(i).Symbol.At(choose(least, length.Bound))
		t.Values[ir.LengthSettings[i]] = []float64{float64(allowed)}
	}
	t.Model.Lengths.Derive(t.Values, 0)
}

// DrawExamples chooses the examples, once the lengths are known: classes evenly, and each real number by draw.
func (t *Trial) DrawExamples(random *rand.Rand, draw func(*ir.Variable) float64) {
	for _, v := range t.given() {
		t.Values[v] = make([]float64, slices.Max(t.Batches)*t.Shape(v).Len())
		for i := range t.Values[v] {
			if v.Type == ir.Float {
				t.Values[v][i] = float64(float32(draw(v)))
			} else {
				t.Values[v][i] = float64(random.IntN(cmp.Or(v.Classes, 2)))
			}
		}
		data.Confine(t.Values[v], v, t.Model.Limits)
	}
}

// Shape returns that of one example, at the trial's run-time lengths.
func (t *Trial) Shape(v *ir.Variable) ir.Shape { return v.Shape.Example().Settled(t.Values) }

// Interpreter evaluates a batch as the first step of a new trainer sees it, with some variables replaced.
func (t *Trial) Interpreter(batch int, replaced ...Values) *ir.Interpreter {
	return ir.NewInterpreter(batch, t.replaced(append([]Values{t.examples(0, batch), t.settings(0)}, replaced...)...))
}

// replaced returns the trial's values, with others in place of some.
func (t *Trial) replaced(others ...Values) Values {
	values := maps.Clone(t.Values)
	for _, some := range others {
		maps.Copy(values, some)
	}
	return values
}

func (t *Trial) examples(first, count int) Values {
	values := Values{}
	for _, v := range t.given() {
		size := t.Shape(v).Len()
		values[v] = t.Values[v][first*size:][:count*size]
	}
	return values
}

// settings returns what a runner's trainer supplies after some steps.
func (t *Trial) settings(steps int) Values {
	training := t.Model.Training
	noise := rand.NewPCG(t.Seed, 1)
	if training == nil {
		return nil
	}
	for range steps {
		noise.Uint64()
	}
	return Values{
		ir.Rate: {training.Rate}, ir.Step: {float64(steps + 1)}, ir.Seed: {float64(int32(noise.Uint64()))},
		ir.Epoch: {float64(steps) / wire.EpochSteps}, ir.Epochs: {float64(training.Epochs)},
	}
}

// zeros returns what state starts as.
func zeros(variables []*ir.Variable) Values {
	values := Values{}
	for _, v := range variables {
		values[v] = make([]float64, v.Shape.Len())
	}
	return values
}
