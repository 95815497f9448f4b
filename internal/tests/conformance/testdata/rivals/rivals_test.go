package rivals

import "testing"

func TestEachObjectiveMovesItsOwnParameters(t *testing.T) {
	batch := []Example{{Input{X: 1}}, {Input{X: 3}}}
	fused, halves := New(1), New(1)
	loss, err := NewTrainer(fused, WithRate(0.5)).Step(batch)
	if err != nil || loss != 6+4-12 {
		t.Errorf("the loss is %v, with the error %v", loss, err)
	}
	trainer := NewTrainer(halves, WithRate(0.5))
	if _, err := trainer.Forward(batch); err != nil || trainer.Backward() != nil || trainer.Update() != nil {
		t.Fatal("the step in halves failed")
	}
	for _, m := range []*Model{fused, halves} {
		var out Output
		if err := m.Predict(&Input{}, &out); err != nil || out.Y != [3]float32{1 - 0.5*4, 2 + 6, 3 - 0.5*2} {
			t.Errorf("the parameters are %v, with the error %v", out.Y, err)
		}
	}
}
