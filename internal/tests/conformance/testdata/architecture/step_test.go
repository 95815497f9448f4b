package architecture

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

func randomBatch() []Example {
	batch, random := make([]Example, 2), rand.New(rand.NewPCG(1, 2))
	for i := range batch {
		for j := range 3 * 224 * 224 {
			batch[i].Image[j/224/224][j/224%224][j%224] = float32(random.NormFloat64())
		}
		batch[i].Label = random.Int32N(1000)
	}
	return batch
}

// trainingLoss draws the same dropout at each call.
func trainingLoss(m *Model, batch []Example) float64 {
	return float64(must(NewTrainer(m).Forward(batch)))
}

// TestGradients moves a run of parameters at a time along their gradients, and compares the change in the loss.
func TestGradients(t *testing.T) {
	const runs, tolerance = 4, 0.03
	batch, m := randomBatch(), New(1)
	trainer := NewTrainer(m)
	must(trainer.Forward(batch))
	check(trainer.Backward())
	var file bytes.Buffer
	must(m.WriteTo(&file))
	weights := declaredWeights()
	check(safetensors.DecodeWeights(file.Bytes(), weights, nil))

	for run := range runs {
		first, last := run*len(weights)/runs, (run+1)*len(weights)/runs
		gradients, squares := map[int][]float32{}, 0.0
		for i := first; i < last; i++ {
			gradient, err := trainer.Gradient(weights[i].Name)
			if err != nil {
				continue // a running statistic
			}
			if !slices.ContainsFunc(gradient, func(slope float32) bool { return slope != 0 }) {
				t.Errorf("the gradient of %s is zero", weights[i].Name)
			}
			gradients[i] = gradient
			for _, slope := range gradient {
				squares += float64(slope) * float64(slope)
			}
		}
		lossAt := func(change float64) float64 {
			moved := slices.Clone(weights)
			for i, gradient := range gradients {
				moved[i].Values = slices.Clone(weights[i].Values)
				for j, slope := range gradient {
					moved[i].Values[j] += float32(change / squares * float64(slope))
				}
			}
			file.Reset()
			must(safetensors.EncodeWeights(&file, moved, nil))
			return trainingLoss(must(Read(&file)), batch)
		}
		// Enough change in the loss to stand out from rounding, unless the way there is long enough to curve.
		change := min(2e-3, 5e-4*math.Sqrt(squares))
		ratio := (lossAt(change) - lossAt(-change)) / (2 * change)
		t.Logf("from %s on, the loss changes by %.4f of what the gradients say", weights[first].Name, ratio)
		if !(math.Abs(ratio-1) <= tolerance) {
			t.Fail()
		}
	}
}

func declaredWeights() (weights []safetensors.Weight) {
	for _, w := range compiledNet.Weights {
		size := 1
		for _, length := range w.Shape {
			size *= length
		}
		weights = append(weights, safetensors.Weight{Name: w.Name, Shape: w.Shape, Values: make([]float32, size)})
	}
	return weights
}

// TestStep checks that the fused step lowers the loss, and by as much as the step in three calls does.
func TestStep(t *testing.T) {
	batch, fused, unfused, rate := randomBatch(), New(1), New(1), WithRate(1e-5)
	before := float64(must(NewTrainer(fused, rate).Step(batch)))
	trainer := NewTrainer(unfused, rate)
	must(trainer.Forward(batch))
	check(trainer.Backward())
	check(trainer.Update())
	fall, wanted := before-trainingLoss(fused, batch), before-trainingLoss(unfused, batch)
	t.Logf("from %v, the loss falls by %v after Step and by %v after Update", before, fall, wanted)
	if !(fall > 0 && math.Abs(fall-wanted) <= 0.02*wanted) {
		t.Fail()
	}
}
