package served

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	rt "github.com/netc/netc/runtime"
)

var examples, inputs = func() (examples [8]Example, inputs [8]Input) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range examples {
		for j := range 3 * 16 * 16 {
			inputs[i].Image[j/256][j/16%16][j%16] = float32(random.NormFloat64())
		}
		examples[i] = Example{inputs[i], random.Int32N(5)}
	}
	return examples, inputs
}()

func onEveryTarget(t *testing.T, test func(*testing.T)) {
	for _, target := range rt.Targets() {
		check(rt.SetTarget(target))
		t.Run(target.String(), test)
	}
}

// answers is what each of the programs that predict gives. Each packs weights of its own.
type answers struct {
	one   Output
	batch [3]Output
	loss  float32
}

func ask(m *Model) (a answers) {
	check(m.Predict(&inputs[0], &a.one))
	check(m.PredictBatch(inputs[:len(a.batch)], a.batch[:]))
	a.loss = must(m.Loss(examples[:2]))
	return a
}

func reread(m *Model) *Model { return must(Read(bytes.NewReader(fileOf(m)))) }

func learnUnfused(trainer *Trainer) {
	must(trainer.Forward(examples[:]))
	check(trainer.Backward())
	check(trainer.Update())
}

func TestPredictionFollowsTheWeights(t *testing.T) {
	m := New(1)
	first, second, clone := NewTrainer(m), NewTrainer(m), m.Clone()
	untrained := ask(m)
	before := untrained
	for i, change := range []func(){
		func() { must(first.Step(examples[:])) },
		func() { learnUnfused(first) },
		func() { must(second.Step(examples[:])) },
		func() { must(first.Step(examples[:])) },
	} {
		change()
		after := ask(m)
		if after.one == before.one || after.batch == before.batch || after.loss == before.loss {
			t.Errorf("change %d left an answer as it was: %v, then %v", i, before, after)
		}
		if fresh := ask(reread(m)); after != fresh {
			t.Errorf("after change %d the model gives %v, but its weights give %v", i, after, fresh)
		}
		before = after
	}
	if ask(clone) != untrained {
		t.Error("training changed a clone")
	}
}

func TestLocalsStayOnTheStack(t *testing.T) {
	m := New(1)
	trainer := NewTrainer(m)
	for name, call := range map[string]func(){
		"Predict": func() {
			var in Input
			var out Output
			check(m.Predict(&in, &out))
		},
		"PredictBatch": func() {
			var in [3]Input
			var out [3]Output
			check(m.PredictBatch(in[:], out[:]))
		},
		"Step": func() {
			batch := examples
			must(trainer.Step(batch[:]))
		},
		"Forward, Backward and Update": func() { learnUnfused(trainer) },
	} {
		// Two collections empty a sync.Pool.
		if count := testing.AllocsPerRun(10, func() { runtime.GC(); runtime.GC(); call() }); count > 0 {
			t.Errorf("%s allocates %v times", name, count)
		}
	}
}

func TestEachCallSeesOneSnapshot(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const steps = 30
	rehearsal := New(1)
	history := []answers{ask(rehearsal)}
	for trainer := NewTrainer(rehearsal); len(history) <= steps; history = append(history, ask(rehearsal)) {
		must(trainer.Step(examples[:]))
	}

	m := New(1)
	var stepsDone, calls atomic.Int32
	var readers sync.WaitGroup
	for range 12 {
		readers.Add(1)
		go func() {
			defer readers.Done()
			for from := 0; from < steps; calls.Add(1) {
				from = int(stepsDone.Load())
				got, current := ask(m), history[from:]
				if !slices.ContainsFunc(current, func(a answers) bool { return a.one == got.one }) ||
					!slices.ContainsFunc(current, func(a answers) bool { return a.batch == got.batch }) ||
					!slices.ContainsFunc(current, func(a answers) bool { return a.loss == got.loss }) {
					t.Errorf("no weights from step %d on give %v", from, got)
				}
				runtime.Gosched()
			}
		}()
	}
	for trainer := NewTrainer(m); stepsDone.Load() < steps; stepsDone.Add(1) {
		for seen := calls.Load(); calls.Load() < seen+3; {
			runtime.Gosched()
		}
		must(trainer.Step(examples[:]))
	}
	readers.Wait()
	if m.Digest() != rehearsal.Digest() {
		t.Error("predicting changed the course of training")
	}
}

// Threads change no prediction. Training depends on their limit, but not on which of them are free.
func TestThreadsAreReproducible(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	onEveryTarget(t, func(t *testing.T) {
		train := func(threads int) *Model {
			m := New(1)
			m.SetThreads(threads)
			trainer := NewTrainer(m)
			must(trainer.Step(examples[:]))
			learnUnfused(trainer)
			return m
		}
		for _, threads := range []int{2, 3, 5} {
			alone := train(threads)
			digests := make(chan string)
			for range 3 {
				go func() { digests <- train(threads).Digest() }()
			}
			for range 3 {
				if digest := <-digests; digest != alone.Digest() {
					t.Errorf("%d threads give the weights %.8s beside other trainers, but %.8s alone", threads, digest, alone.Digest())
				}
			}
			many := make([]Input, 100)
			for i := range many {
				many[i] = examples[i%len(examples)].Input
			}
			shared, serial := make([]Output, len(many)), make([]Output, len(many))
			check(alone.PredictBatch(many, shared))
			got := ask(alone)
			alone.SetThreads(1)
			check(alone.PredictBatch(many, serial))
			if got != ask(alone) || !slices.Equal(shared, serial) {
				t.Errorf("%d threads predict otherwise than one", threads)
			}
		}
	})
}

func TestCallsOutOfOrder(t *testing.T) {
	// A call after ! must fail, and leave the weights alone.
	for _, script := range []string{
		"!Backward !Update !Gradient",
		"Forward !Update !Gradient Backward !Backward Gradient Update !Update !Backward Gradient",
		"Forward Backward Forward !Update !Gradient",
		"Forward Step !Backward",
		"Forward Backward Step !Update",
		"Forward Rival !Backward",
		"Forward Backward Rival !Update",
		"Forward Predict Backward Predict Update",
		"Forward !Empty !Backward",
		"Forward !NotFinite !Backward",
		"!NoSuchClass Step",
	} {
		m := New(1)
		trainer := NewTrainer(m)
		step := func(trainer *Trainer, batch ...Example) func() error {
			return func() error { _, err := trainer.Step(batch); return err }
		}
		notFinite := examples[0]
		notFinite.Image[2][15][15] = float32(math.NaN())
		calls := map[string]func() error{
			"Forward":     func() error { _, err := trainer.Forward(examples[:]); return err },
			"Backward":    trainer.Backward,
			"Update":      trainer.Update,
			"Gradient":    func() error { _, err := trainer.Gradient("features.0.weight"); return err },
			"Predict":     func() error { return m.Predict(new(Input), new(Output)) },
			"Step":        step(trainer, examples[:]...),
			"Rival":       step(NewTrainer(m), examples[:]...),
			"Empty":       step(trainer),
			"NotFinite":   step(trainer, examples[1], notFinite),
			"NoSuchClass": step(trainer, examples[1], Example{Label: 5}),
		}
		for i, word := range strings.Fields(script) {
			name, fails := strings.CutPrefix(word, "!")
			before := m.Digest()
			err := calls[name]()
			if (err != nil) != fails || errors.Is(err, ErrNotFinite) != (name == "NotFinite") {
				t.Errorf("%s: call %d gives the error %v", script, i+1, err)
			}
			if fails && m.Digest() != before {
				t.Errorf("%s: call %d changed the weights", script, i+1)
			}
		}
	}
}
