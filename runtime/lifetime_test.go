package runtime

import (
	"context"
	goruntime "runtime"
	"testing"
	"testing/synctest"
	"weak"
)

// counting returns a net with one weight, to which each step of training adds 1.
func counting() (*Net, *Training) {
	nothing := func(*Frame) {}
	addOne := func(f *Frame) { f.floats(Buffer{Weights, floatBytes})[0]++ }
	p := &Program{Batch: 1, Scratch: floatBytes, Out: []Port{{At: Scratch, Len: 1}}, Stages: []func(*Frame){nothing, addOne}}
	net := &Net{Weights: []Weight{{Name: "w"}}, Slots: 1, Chunk: 1}
	return net, &Training{Step: p, Gradient: p, Update: p, Loss: p, Size: 1, Weights: []Placement{{}}, Batch: 1, Epochs: 1}
}

func wantWeight(t *testing.T, m *Model, want float32) {
	t.Helper()
	if got, err := m.Weight("w"); err != nil || got[0] != want {
		t.Errorf("the weight is %v (%v), want %v", got, err, want)
	}
}

func TestAModelKeepsNoWorkspaceOfATrainer(t *testing.T) {
	net, training := counting()
	m := New(net, 0)
	trainer := NewTrainer(m, training)
	if _, err := trainer.Step(One(new(int))); err != nil {
		t.Fatal(err)
	}
	workspace := weak.Make(trainer.fused)
	if goruntime.GC(); workspace.Value() != nil {
		t.Error("the workspace is still alive")
	}
	wantWeight(t, m, 1)
}

func TestAModelKeepsNoOptimiserAfterFit(t *testing.T) {
	net, training := counting()
	m := New(net, 0)
	trainer := NewTrainer(m, training)
	if err := trainer.Fit(t.Context(), From(make(Slice[int], 3), 1)); err != nil {
		t.Fatal(err)
	}
	optimiser := weak.Make(trainer.placed)
	if goruntime.GC(); optimiser.Value() != nil {
		t.Error("the optimiser's state is still alive")
	}
	wantWeight(t, m, 3)
}

// synctest fails a test that leaves a goroutine blocked.
func TestAPanicInFitLeavesNoReaderBehind(t *testing.T) {
	synctest.Test(t, func(*testing.T) {
		defer func() { _ = recover() }()
		net, training := counting()
		trainer := NewTrainer(New(net, 0), training, OnProgress(func(Progress) { panic("stop") }))
		_ = trainer.Fit(context.Background(), From(make(Slice[int], 100_000), 1))
		t.Error("Fit returned")
	})
}

func TestHeldWeightsOutlastTraining(t *testing.T) {
	net, training := counting()
	m := New(net, 0)
	trainer, held := NewTrainer(m, training), m.hold()
	for step := range 5 {
		if _, err := trainer.Step(One(new(int))); err != nil {
			t.Fatal(err)
		}
		wantWeight(t, m, float32(step+1))
	}
	if held.weights[0][0] != 0 || len(m.snapshots) != 2 {
		t.Errorf("the held weight is %v, among %d snapshots; want 0 and 2", held.weights[0][0], len(m.snapshots))
	}
}
