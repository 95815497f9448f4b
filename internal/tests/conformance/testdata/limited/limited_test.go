package limited

import (
	"context"
	"math"
	"strings"
	"testing"
)

func examples() []Example {
	return []Example{{Label: 1, Pair: [2]float32{500, 0.5}, Mask: [2]byte{0, 1}}, {Label: -1}, {Input: Input{Pixels: [9]float32{2: 16}}}}
}

func TestTargetsInRangeTrain(t *testing.T) {
	if _, err := NewTrainer(New(1)).Step(examples()); err != nil {
		t.Error(err)
	}
	if err := New(1).Predict(&Input{Pixels: [9]float32{17}}, &Output{}); err != nil {
		t.Errorf("a loss's range holds in prediction: %v", err)
	}
}

func TestTargetsOutOfRangeAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Example){
		"example 2: label holds 2, but logistic_loss needs it to be from 0 to 1": func(e *Example) { e.Label = 2 },
		"example 2: label holds -0.5":                                            func(e *Example) { e.Label = -0.5 },
		"example 2: label holds NaN":                                             func(e *Example) { e.Label = float32(math.NaN()) },
		"example 2: pair holds 1.5":                                              func(e *Example) { e.Pair[1] = 1.5 },
		"example 2: mask holds 255":                                              func(e *Example) { e.Mask[1] = 255 },
		"example 2: pixels holds 16.5":                                           func(e *Example) { e.Pixels[7] = 16.5 },
		"example 2: pixels holds -1":                                             func(e *Example) { e.Pixels[8] = -1 },
	} {
		batch, m := examples(), New(1)
		spoil(&batch[2])
		_, stepErr := NewTrainer(m).Step(batch)
		_, lossErr := m.Loss(batch)
		fitErr := NewTrainer(m).Fit(context.Background(), batch)
		for _, err := range []error{stepErr, lossErr, fitErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v, want %q", err, want)
			}
		}
	}
}
