package fitting

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/plain"
	"github.com/netc/netc/runtime/safetensors"
)

// fitFor trains a new model, and is interrupted after some steps unless it ends first.
func fitFor(steps int, data []Example, options ...Option) (*Model, error) {
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	interrupt := OnProgress(func(Progress) {
		if steps--; steps == 0 {
			cancel()
		}
	})
	m := New(1)
	return m, NewTrainer(m, append(options, interrupt)...).Fit(ctx, data)
}

func TestResumingGivesTheSameBits(t *testing.T) {
	data := examples(45)
	unbroken := must(fitFor(-1, data, WithSeed(5))).Digest()
	if must(fitFor(-1, data, WithSeed(6))).Digest() == unbroken {
		t.Error("the seed makes no difference")
	}
	for _, steps := range []int{1, 5, 7} { // an epoch has five
		checkpoint, runs := WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint")), 1
		m, err := fitFor(steps, data, WithSeed(5), checkpoint)
		for ; errors.Is(err, context.Canceled) && runs < 100; runs++ {
			m, err = fitFor(steps, data, WithSeed(5), checkpoint)
		}
		if err != nil || runs != (30+steps-1)/steps || m.Digest() != unbroken {
			t.Errorf("%d runs of %d steps end with other weights (%v)", runs, steps, err)
		}
	}
}

func TestCheckpointsRefuseOtherRuns(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "checkpoint"), examples(45)
	checkpoint := WithCheckpoint(path)
	_, err := fitFor(7, data, checkpoint)
	wantError(t, err, "canceled")
	content := must(os.ReadFile(path))

	_, err = fitFor(-1, data, checkpoint, WithBatch(4), WithSeed(2))
	wantError(t, err, "cannot resume from "+path, "batch 8, not 4", "seed 0, not 2")
	other := slices.Clone(data)
	other[44].X[1]++
	_, err = fitFor(-1, other, checkpoint)
	wantError(t, err, "made with other data")
	wantError(t, plain.NewTrainer(plain.New(1), checkpoint).Fit(background, plainExamples(45)), "other source code")
	if !slices.Equal(content, must(os.ReadFile(path))) {
		t.Error("a refusal changed the checkpoint")
	}

	content[len(content)-9] ^= 1
	for want, content := range map[string][]byte{"checksum": content, "truncated": content[:len(content)-1], "not a checkpoint": fileOf(New(1))} {
		check(os.WriteFile(path, content, 0o600))
		_, err = fitFor(-1, data, checkpoint)
		wantError(t, err, want)
	}
}

// The file is what fitFor(7, examples(45)) left in format 1. Never write it again: users have such files.
func TestFormat1StillResumes(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "checkpoint"), examples(45)
	check(os.WriteFile(path, must(os.ReadFile("format1.checkpoint")), 0o600))
	var losses [2][]float32
	for i, checkpoint := range []string{"", path} {
		note := OnProgress(func(p Progress) { losses[i] = append(losses[i], p.Loss) })
		check(NewTrainer(New(1), WithCheckpoint(checkpoint), note).Fit(background, data))
	}
	isClose := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 } // it may be from another target
	if !slices.EqualFunc(losses[0][7:], losses[1], isClose) {
		t.Errorf("the losses go on as %v, want %v", losses[1], losses[0][7:])
	}
}

// The files hold a trained and an untrained model in format 1. Never write them again either.
func TestFormat1WeightsOpenWhole(t *testing.T) {
	for _, name := range []string{"format1.safetensors", "format1-unfitted.safetensors"} {
		file := must(os.ReadFile(name))
		m := must(Read(bytes.NewReader(file)))
		again := must(safetensors.Parse(fileOf(m))).ByName()
		stored := must(safetensors.Parse(file)).Tensors
		for _, want := range stored {
			if !bytes.Equal(again[want.Name].Data, want.Data) {
				t.Errorf("%s: %s has changed", name, want.Name)
			}
		}
		if len(again) != len(stored) {
			t.Errorf("%s has %d tensors, and the model %d", name, len(stored), len(again))
		}
	}
}

func TestWeightsThatHoldNaNAreRefused(t *testing.T) {
	file := must(safetensors.Parse(fileOf(New(1))))
	copy(file.ByName()["logits.weight"].Data[8:], "\x00\x00\xc0\x7f")
	delete(file.Metadata, safetensors.ChecksumKey)
	_, err := Read(bytes.NewReader(fileOf(file)))
	wantError(t, err, "logits.weight holds NaN at element 2")
	_, _, err = Transfer(bytes.NewReader(fileOf(file)), 1)
	wantError(t, err, "logits.weight holds NaN at element 2")
}
