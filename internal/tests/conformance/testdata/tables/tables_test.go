package tables

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

const tableBytes = 70000 * 64 * 4

func examples() []Example {
	random, all := rand.New(rand.NewPCG(1, 1)), make([]Example, 200)
	for i := range all {
		user := random.Int32N(40)
		all[i] = Example{Input{User: 1000 * user, Age: random.Float32()}, float32(user%3) - 1}
	}
	return all
}

func wantSame(t *testing.T, got, want *Model) {
	t.Helper()
	for _, w := range compiledNet.Weights {
		if !slices.Equal(must(got.Weight(w.Name)), must(want.Weight(w.Name))) {
			t.Errorf("%s differs", w.Name)
		}
	}
}

// Outside Fit nothing is lent, so plain steps say what is right.
func TestLendingChangesNothing(t *testing.T) {
	all, fitted, stepped := examples(), New(1), New(1)
	stepper := NewTrainer(stepped)
	check(stepper.Calibrate(all))
	follow := func(Progress) {
		must(stepper.Step(all))
		if got, want := must(fitted.Loss(all)), must(stepped.Loss(all)); got != want {
			t.Errorf("the loss is %v, not %v", got, want)
		}
	}
	stop := make(chan bool)
	go func() {
		for {
			select {
			case <-stop:
				return
			default:
				check(fitted.Predict(&all[0].Input, new(Output)))
			}
		}
	}()
	check(NewTrainer(fitted, WithBatch(0), OnProgress(follow)).Fit(context.Background(), all))
	stop <- true
	wantSame(t, fitted, stepped)
}

func TestFitCopiesNoTable(t *testing.T) {
	all, m := examples(), New(1)
	path := filepath.Join(t.TempDir(), "checkpoint")
	predict := func(Progress) { check(m.Predict(&all[0].Input, new(Output))) }
	trainer := NewTrainer(m, WithValidation(0.2), WithCheckpoint(path), OnProgress(predict))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(trainer.Fit(context.Background(), all))
	runtime.ReadMemStats(&after)
	if kept := int(after.TotalAlloc - before.TotalAlloc); runtime.GOOS == "linux" && kept > tableBytes/2 {
		t.Errorf("Fit takes %d bytes besides the trainer's", kept)
	}

	runtime.GC()
	runtime.ReadMemStats(&after)
	if after.HeapAlloc > 2*tableBytes {
		t.Errorf("the model keeps %d bytes without its trainer", after.HeapAlloc)
	}

	inMemory := New(1)
	check(NewTrainer(inMemory, WithValidation(0.2)).Fit(context.Background(), all))
	wantSame(t, m, inMemory)
	must(NewTrainer(m).Step(all))
	must(NewTrainer(inMemory).Step(all))
	wantSame(t, m, inMemory)
}

func TestResumingWithLargeTables(t *testing.T) {
	all, whole, resumed := examples(), New(1), New(1)
	check(NewTrainer(whole, WithValidation(0.2)).Fit(context.Background(), all))

	options := []Option{WithValidation(0.2), WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint"))}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	interrupt := OnProgress(func(p Progress) {
		if p.Epoch == 2 {
			cancel()
		}
	})
	if err := NewTrainer(New(1), append(options, interrupt)...).Fit(ctx, all); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run ended with %v", err)
	}
	check(NewTrainer(resumed, options...).Fit(context.Background(), all))
	wantSame(t, resumed, whole)
}
