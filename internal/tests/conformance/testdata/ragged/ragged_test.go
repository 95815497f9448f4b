package ragged

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func examples(seed uint64, lengths ...int) []Example {
	random := rand.New(rand.NewPCG(seed, 0))
	batch := make([]Example, len(lengths))
	for i, length := range lengths {
		for range length {
			e := &batch[i]
			e.Text, e.Next = append(e.Text, 100*random.Int32N(50)), append(e.Next, byte(random.IntN(256)))
			e.Gains = append(e.Gains, [2]float32{random.Float32(), random.Float32()})
		}
	}
	return batch
}

func agree(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
		t.Errorf("%s differ", what)
	}
}

func logits(out Output) (all []float32) {
	for _, step := range out.Logits {
		all = append(all, step[:]...)
	}
	return all
}

func predict(m *Model, in Input) []float32 {
	var out Output
	check(m.Predict(&in, &out))
	return logits(out)
}

func TestBatchGivesWhatEachGivesAlone(t *testing.T) {
	m, batch := New(1), examples(1, 5, 40, 1, 5, 17, 1, 5)
	in, out := make([]Input, len(batch)), make([]Output, len(batch))
	for i := range batch {
		in[i] = batch[i].Input
	}
	check(m.PredictBatch(in, out))
	trainer, loss := NewTrainer(m), float32(0)
	gradients := map[string][]float32{"words.weight": make([]float32, 5000*6), "context.bias": make([]float32, 5)}
	for i := range batch {
		agree(t, "outputs", logits(out[i]), predict(m, in[i]))
		loss += must(trainer.Forward(batch[i:i+1])) / float32(len(batch))
		check(trainer.Backward())
		for name, sum := range gradients {
			for j, slope := range must(trainer.Gradient(name)) {
				sum[j] += slope / float32(len(batch))
			}
		}
	}
	agree(t, "losses", []float32{must(m.Loss(batch)), must(trainer.Forward(batch))}, []float32{loss, loss})
	check(trainer.Backward())
	for name, want := range gradients {
		if agree(t, "gradients of "+name, must(trainer.Gradient(name)), want); slices.Max(want) < 1e-4 {
			t.Errorf("the gradient of %s is too small to tell", name)
		}
	}
	if allocations := testing.AllocsPerRun(2, func() { must(trainer.Step(batch)); check(m.PredictBatch(in, out)) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func table(m *Model) []float32 { return must(m.Weight("words.weight")) }

// The rows that a batch uses move with their own momentum, and the others stay.
func TestOnlyUsedRowsMove(t *testing.T) {
	m := New(2)
	stepper, prober := NewTrainer(m), NewTrainer(m)
	want, velocity := table(m), make([]float32, 5000*6)
	for seed, lengths := range [][]int{{9, 9}, {3, 8, 3}, {12}, {2, 20}} {
		batch, used := examples(uint64(seed), lengths...), map[int]bool{}
		for _, e := range batch {
			for _, row := range e.Text {
				used[int(row)] = true
			}
		}
		must(prober.Forward(batch))
		check(prober.Backward())
		for i, slope := range must(prober.Gradient("words.weight")) {
			if used[i/6] {
				velocity[i] = 0.5*velocity[i] + slope
				want[i] -= 0.1 * velocity[i]
			}
		}
		must(stepper.Step(batch))
		agree(t, "tables", table(m), want)
	}
}

func TestPiecesGiveWhatTheWholeGives(t *testing.T) {
	m, whole := New(3), examples(3, 31)[0].Input
	stream := m.NewStream()
	for range 2 {
		var got []float32
		var out Output
		start := 0
		for _, end := range []int{1, 2, 9, 11, 31} {
			if stream.Predict(&Input{Text: []int32{-1}, Gains: whole.Gains[:1]}, &out) == nil {
				t.Fatal("a negative index was accepted")
			}
			check(stream.Predict(&Input{Text: whole.Text[start:end], Gains: whole.Gains[start:end]}, &out))
			got, start = append(got, logits(out)...), end
		}
		agree(t, "outputs", got, predict(m, whole))
		stream.Reset()
	}
}

func TestRefusals(t *testing.T) {
	m, good := New(4), examples(4, 3)[0]
	for want, in := range map[string]Input{
		"the length n is 41, but it must be from 1 to 40": examples(4, 41)[0].Input,
		"the length n is 0":                       {},
		"text holds 5000, but its classes are":    {Text: []int32{1, 2, 5000}, Gains: good.Gains},
		"gains has an axis of length 2 where the": {Text: good.Text, Gains: good.Gains[:2]},
	} {
		predicting := m.PredictBatch([]Input{good.Input, in}, make([]Output, 2))
		_, stepping := NewTrainer(m).Step([]Example{good, {Input: in, Next: make([]byte, len(in.Text))}})
		for _, err := range []error{predicting, stepping} {
			if err == nil || !strings.Contains(err.Error(), "example 1: "+want) {
				t.Errorf("got %v, not %q", err, want)
			}
		}
	}
	if m.Digest() != New(4).Digest() {
		t.Error("a refused step changed the weights")
	}
}
