package stored

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/coded"
	"github.com/netc/netc/half"
)

func codedExamples() []coded.Example {
	random, examples := rand.New(rand.NewPCG(1, 1)), make([]coded.Example, 256)
	for i := range examples {
		e := &examples[i]
		for k := range e.X {
			e.X[k] = float32(random.NormFloat64())
		}
		e.Z[0] = e.X[0]/2 - e.X[3]/4
	}
	return examples
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func readerOf(m io.WriterTo) io.Reader { return bytes.NewReader(fileOf(m)) }

func trainedCodes(t *testing.T, options ...coded.Option) *coded.Model {
	m := coded.New(1)
	succeed(t, coded.NewTrainer(m, options...).Fit(context.Background(), codedExamples()))
	return m
}

func TestCodesLearnAndTravel(t *testing.T) {
	m, examples := trainedCodes(t), codedExamples()
	loss, err := m.Loss(examples)
	if succeed(t, err); loss > 0.01 {
		t.Errorf("the loss is %v, and that of a constant is 0.3", loss)
	}
	read, err := coded.Read(readerOf(m))
	succeed(t, err)
	set := coded.New(2)
	set.SetWeights(read)
	transferred, _, err := coded.Transfer(readerOf(m), 3)
	succeed(t, err)
	for name, other := range map[string]*coded.Model{"Read": read, "Clone": m.Clone(), "both": read.Clone(), "SetWeights": set, "Transfer": transferred} {
		if got, _ := other.Loss(examples); got != loss || other.Digest() != m.Digest() {
			t.Errorf("%s gives other weights, with the loss %v for %v", name, got, loss)
		}
		inTraining, err := coded.NewTrainer(other).Forward(examples)
		if succeed(t, err); math.Abs(float64(inTraining/loss-1)) > 1e-4 {
			t.Errorf("after %s, training sees the loss %v, and prediction %v", name, inTraining, loss)
		}
	}
	wide, err := Read(readerOf(m))
	succeed(t, err)
	got, _ := wide.Weight("hidden.1.weight")
	if want, _ := read.Weight("hidden.1.weight"); len(want) != 256 || !slices.Equal(got, want) {
		t.Errorf("a package of floats reads %v, not %v", got, want)
	}
	_, err = coded.Read(readerOf(wide))
	wantError(t, err, "netc build --weights", "hidden.1.weight is F32 in the file, but int4 in the package")
}

// TestCheckpointKeepsFloats fails if a checkpoint loses the moves that have yet to change a code.
func TestCheckpointKeepsFloats(t *testing.T) {
	checkpoint := coded.WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint"))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	interrupt := coded.OnProgress(func(p coded.Progress) {
		if p.Epoch == 2 {
			stop()
		}
	})
	if err := coded.NewTrainer(coded.New(1), checkpoint, interrupt).Fit(ctx, codedExamples()); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if trainedCodes(t, checkpoint).Digest() != trainedCodes(t).Digest() {
		t.Error("a run that was resumed ends with other weights")
	}
}

func TestHalves(t *testing.T) {
	var examples []half.Example
	for _, e := range codedExamples() {
		examples = append(examples, half.Example{Input: half.Input(e.Input), Z: e.Z})
	}
	m, err := half.Read(readerOf(half.New(1)))
	succeed(t, err)
	succeed(t, half.NewTrainer(m).Fit(context.Background(), examples))
	if loss, _ := m.Loss(examples); !(loss < 0.01) {
		t.Errorf("the loss is %v, and that of a constant is 0.3", loss)
	}
	wide, err := Read(readerOf(m))
	succeed(t, err)
	again, err := half.Read(readerOf(wide))
	if succeed(t, err); again.Digest() != m.Digest() {
		t.Error("widening has changed the weights")
	}
	_, err = half.Read(readerOf(New(1)))
	wantError(t, err, "netc build --weights", "hidden.1.weight is F32 in the file, but bfloat16 in the package")
}
