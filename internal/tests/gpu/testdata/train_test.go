package nets

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"nets/pictures"
	"nets/words"
)

var onGPU = pictures.WithGPU(0)

// fit returns the parameters and the predictions of a trained model, and all the losses that were reported.
func fit(t *testing.T, examples []pictures.Example, options ...pictures.Option) (results, losses []float32) {
	t.Helper()
	m := pictures.New(1)
	report := pictures.OnProgress(func(p pictures.Progress) {
		losses = append(losses, p.Loss, float32(p.Done))
		if p.ValidationLoss == p.ValidationLoss {
			losses = append(losses, p.ValidationLoss)
		}
	})
	check(t, pictures.NewTrainer(m, append(options, report)...).Fit(t.Context(), examples))
	return append(parametersOf(m), scoresOf(t, m, 2)...), losses
}

func TestWorkingFit(t *testing.T) {
	for name, option := range map[string]pictures.Option{"resident": pictures.WithValidation(0.2), "streamed": pictures.WithEpochs(1)} {
		want, wantLosses := fit(t, somePictures(18), option)
		got, losses := fit(t, somePictures(18), option, onGPU)
		near(t, name+" results", got, want)
		near(t, name+" losses", losses, wantLosses)
		if again, _ := fit(t, somePictures(18), option, onGPU); !slices.Equal(again, got) {
			t.Errorf("%s: the same seed gives other weights", name)
		}
	}
}

func TestWorkingCheckpoints(t *testing.T) {
	examples := somePictures(12)
	want, _ := fit(t, examples)
	onCPU := pictures.WithSeed(0)
	for _, places := range [][2]pictures.Option{{onGPU, onCPU}, {onCPU, onGPU}} {
		checkpoint := pictures.WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint"))
		ctx, stop := context.WithCancel(t.Context())
		stopAfterAnEpoch := pictures.OnProgress(func(p pictures.Progress) {
			if p.Done == p.Examples {
				stop()
			}
		})
		if err := pictures.NewTrainer(pictures.New(1), places[0], checkpoint, stopAfterAnEpoch).Fit(ctx, examples); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		got, losses := fit(t, examples, places[1], checkpoint)
		near(t, "resumed", got, want)
		if len(losses) != 2*2*3 {
			t.Errorf("the resumed run reports %v, want two epochs", losses)
		}
	}
}

func TestWorkingStopWithinAnEpoch(t *testing.T) {
	examples, options := somePictures(2*24), []pictures.Option{onGPU, pictures.WithBatch(2), pictures.WithEpochs(1)}
	want, _ := fit(t, examples, options...)
	options = append(options, pictures.WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint")))
	ctx, stop := context.WithCancel(t.Context())
	trainer := pictures.NewTrainer(pictures.New(1), append(options, pictures.OnProgress(func(pictures.Progress) { stop() }))...)
	if err := trainer.Fit(ctx, examples); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got, _ := fit(t, examples, options...); !slices.Equal(got, want) {
		t.Error("the resumed run gives other weights")
	}
}

func TestWorkingNotFinite(t *testing.T) {
	examples := somePictures(20)
	examples[7].Image[0][1][1] = float32(math.NaN())
	outcome := func(options ...pictures.Option) (messages []string, parameters []float32) {
		m := calibrated(t)
		trainer := pictures.NewTrainer(m, options...)
		fitErr := trainer.Fit(t.Context(), examples)
		_, stepErr := trainer.Step(examples[6:9])
		if !errors.Is(fitErr, pictures.ErrNotFinite) || !errors.Is(stepErr, pictures.ErrNotFinite) {
			t.Fatalf("Fit: %v; Step: %v", fitErr, stepErr)
		}
		_, err := trainer.Step(examples[:4])
		check(t, err)
		return []string{fitErr.Error(), stepErr.Error()}, parametersOf(m)
	}
	wantMessages, want := outcome()
	messages, got := outcome(onGPU)
	if !slices.Equal(messages, wantMessages) {
		t.Errorf("the errors are %q, want %q", messages, wantMessages)
	}
	near(t, "parameters", got, want)
}

func TestWorkingSteps(t *testing.T) {
	batch := somePictures(3)
	trainer := pictures.NewTrainer(calibrated(t), onGPU, pictures.WithEpochSteps(10))
	step := func() {
		_, err := trainer.Step(batch)
		check(t, err)
	}
	step()
	if count := testing.AllocsPerRun(3, step); count > 0 {
		t.Errorf("Step allocates %v times", count)
	}
	if times, err := trainer.Profile(batch); err != nil || len(times) == 0 {
		t.Errorf("Profile gives %v, %v", times, err)
	}
}

// The rows of embeddings that a batch lacks must not move, though they have momentum.
func TestWorkingEmbeddings(t *testing.T) {
	examples := someWords(7)
	results := func(options ...words.Option) []float32 {
		trainer := words.NewTrainer(words.New(1), options...)
		check(t, trainer.Fit(t.Context(), examples))
		loss, err := trainer.Forward(examples[:2])
		check(t, errors.Join(err, trainer.Backward()))
		gradients, err := trainer.AppendGradients(nil)
		check(t, err)
		for row := range 6 {
			gradients[3*row] += 0.5
		}
		check(t, errors.Join(trainer.SetGradients(gradients), trainer.Update()))
		return trainer.AppendParameters(append(gradients, loss))
	}
	near(t, "gradients and parameters", results(words.WithGPU(0)), results())
}
