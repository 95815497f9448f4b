package convoy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// examples has more short ones than a convoy takes, runs of equal lengths, and some at the bounds.
func examples() (batch []Example, in []Input) {
	random := rand.New(rand.NewPCG(1, 0))
	lengths := []int{400, 1, 399, 101, 100}
	for range 80 {
		lengths = append(lengths, 1+random.IntN(6))
	}
	for _, length := range lengths {
		e := Example{Input: Input{X: make([][160]float32, length), Context: make([][8]float32, 1+8*random.IntN(2))}, T: random.Float32()}
		for i := range e.X {
			e.X[i][random.IntN(160)] = 9 * random.Float32()
		}
		for i := range e.Context {
			e.Context[i][random.IntN(8)] = 9 * random.Float32()
		}
		batch, in = append(batch, e), append(in, e.Input)
	}
	return batch, in
}

func isNear(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 || a != a && b != b }

func TestEachGivesWhatItGivesAlone(t *testing.T) {
	if batchProgram.Convoys == nil {
		t.Fatal("the examples do not share their products")
	}
	m := New(1)
	_, in := examples()
	for i := 0; i < len(in); i += 7 {
		in[i].X[0][0] = float32(math.NaN())
	}
	want := make([]Output, len(in))
	for i := range in {
		check(m.Predict(&in[i], &want[i]))
	}
	for _, threads := range []int{1, 2} {
		m.SetThreads(threads)
		for _, first := range []int{0, 70, len(in) - 2} {
			out := make([]Output, len(in)-first)
			check(m.PredictBatch(in[first:], out))
			for i, got := range out {
				if !slices.EqualFunc(got.Y, want[first+i].Y, func(a, b [8]float32) bool { return slices.EqualFunc(a[:], b[:], isNear) }) {
					t.Errorf("with %d threads from %d on, example %d differs", threads, first, first+i)
				}
			}
		}
	}
}

func TestLossAndAllocations(t *testing.T) {
	m := New(2)
	batch, in := examples()
	batch, in = batch[3:], in[3:]
	var want float32
	for i := range batch {
		want += must(m.Loss(batch[i:i+1])) / float32(len(batch))
	}
	if got := must(m.Loss(batch)); !isNear(got, want) {
		t.Errorf("the loss is %v, and not %v", got, want)
	}
	out := make([]Output, len(in))
	if allocations := testing.AllocsPerRun(1, func() { check(m.PredictBatch(in, out)) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
