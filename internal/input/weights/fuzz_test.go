package weights_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/netc/netc/examples/xor/model"
	"github.com/netc/netc/runtime/safetensors"
)

// FuzzRead expects a weights file to be refused, or to give a model that works.
func FuzzRead(f *testing.F) {
	var file bytes.Buffer
	if _, err := model.New(1).WriteTo(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Add(bytes.Replace(file.Bytes(), []byte("netc."), []byte("none."), 2)) // without a checksum
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := model.Read(bytes.NewReader(file)); err == nil {
			if _, err := m.WriteTo(io.Discard); err != nil {
				t.Error(err)
			}
		}
	})
}

// FuzzCheckpoint expects training to refuse a checkpoint or to go on from it, whatever one of its records says.
// The checksum is made to match, or no change would get past it.
func FuzzCheckpoint(f *testing.F) {
	path := filepath.Join(f.TempDir(), "checkpoint")
	if err := fitBriefly(path); !errors.Is(err, context.Canceled) {
		f.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	sound, err := safetensors.ParseWeights(content)
	if err != nil {
		f.Fatal(err)
	}
	var weights []safetensors.Weight
	for _, t := range sound.Tensors {
		weights = append(weights, safetensors.Weight{Name: t.Name, Shape: t.Shape, Values: make([]float32, len(t.Data)/4)})
	}
	delete(sound.Metadata, safetensors.ChecksumKey)
	for key, value := range sound.Metadata {
		f.Add(key, value)
	}
	for _, position := range []string{"updates=9 epochs=0 examples=3", "updates=9223372036854775807 epochs=4611686018427387904 examples=0"} {
		f.Add("netc.checkpoint.position", position+" total_loss=NaN best_epoch=0 best_loss=0")
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		metadata := maps.Clone(sound.Metadata)
		metadata[key] = value
		var file bytes.Buffer
		if _, err := safetensors.EncodeWeights(&file, weights, metadata); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		err := fitBriefly(path)
		if left, _ := os.ReadFile(path); err != nil && !errors.Is(err, context.Canceled) && !bytes.Equal(left, file.Bytes()) {
			t.Errorf("the checkpoint was refused (%v), but changed", err)
		}
	})
}

func fitBriefly(checkpoint string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	interrupt := model.OnProgress(func(model.Progress) { cancel() })
	trainer := model.NewTrainer(model.New(1), model.WithBatch(2), model.WithEpochs(3), model.WithCheckpoint(checkpoint), interrupt)
	return trainer.Fit(ctx, make([]model.Example, 5))
}
