package runtime

import (
	"math"
	"strings"
	"testing"
)

func TestABatchThatCannotFitIsRefused(t *testing.T) {
	if canMap(math.MaxInt / 2) {
		t.Skip("this system does not say what it can give")
	}
	net, training := counting()
	net.Lengths, training.MixesExamples = []Length{{Name: "n", Bound: 100}}, true
	p := training.Step
	p.PerExample, p.Shortest = math.MaxInt32, []int{1}
	p.In = []Port{{Axes: []Axis{{Symbol: FirstLength}}, Len: 1}}
	batch, example := make([][]float32, 1<<17), make([]float32, 77)
	for i := range batch {
		batch[i] = example
	}
	_, err := NewTrainer(New(net, 0), training).Step(All(batch))
	if err == nil || !strings.Contains(err.Error(), "131072 examples, with n = 77") {
		t.Errorf("got %v, want an error that names the batch and the length", err)
	}
}
