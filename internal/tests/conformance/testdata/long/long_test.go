package long

import (
	"math"
	"runtime"
	"slices"
	"testing"
	_ "unsafe" // for go:linkname
)

func batchOf(count, length int) []Example {
	batch := make([]Example, count)
	for i := range batch {
		batch[i].X, batch[i].T = make([][4]float32, length), make([][4]float32, length)
		for k := range length {
			batch[i].X[k] = [4]float32{float32(math.Sin(float64(i + k))), float32(k%3) - 1, 1, float32(i % 2)}
		}
	}
	return batch
}

func TestWorkspacesFollowTheLengths(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, batch := New(1), batchOf(64, 11)
	must(NewTrainer(m).Step(batch))
	must(m.Loss(batch))
	check(m.Predict(&batch[0].Input, new(Output)))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 64<<20 {
		t.Errorf("short examples took %d MB", taken>>20)
	}
}

//go:linkname turnBytes github.com/netc/netc/runtime.turnBytes
var turnBytes int

func TestTurnsGiveTheGradientOfTheWholeBatch(t *testing.T) {
	gradient := func() []float32 {
		trainer := NewTrainer(New(1))
		must(trainer.Forward(batchOf(5, 70)))
		check(trainer.Backward())
		return must(trainer.AppendGradients(nil))
	}
	whole := gradient()
	defer func(usual int) { turnBytes = usual }(turnBytes)
	turnBytes = 1
	if inTurns := gradient(); !slices.EqualFunc(whole, inTurns, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
		t.Errorf("the gradient is %v in one turn, and %v in five", whole, inTurns)
	}
	if _, err := NewTrainer(New(1)).Profile(batchOf(5, 70)); err == nil {
		t.Error("the batch took no turns")
	}
}
