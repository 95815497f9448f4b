package rounding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/rounding"
	"github.com/netc/netc/runtime/safetensors"
)

// weighed has as its loss the one weight that its input picks.
func weighed(t *testing.T) *ir.Model {
	model, err := elaborate.Source("model.net", []byte(`net Weighed {
		input x [96]
		output y = dense(x, 1, bias: false)
		loss sum(y)
		train sgd(rate: 1)
	}`))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// TestTrainingRoundsAsTheFileDoes goes past both ends of each type, in quarters of a step and so through every tie.
func TestTrainingRoundsAsTheFileDoes(t *testing.T) {
	for _, coding := range safetensors.Codings {
		if !coding.Type.IsInteger() {
			continue
		}
		s := &safetensors.Storage{Type: coding.Type, Shape: []int{1, 96}, Along: 1, Block: 48, HasZeros: true, IsShort: true}
		model, err := rounding.Apply(weighed(t), safetensors.Scheme{Weights: map[string]*safetensors.Storage{"y.weight": s}})
		if err != nil {
			t.Fatal(err)
		}
		floats, singles := make([]float64, 96), make([]float32, 96)
		for i := range floats {
			floats[i] = float64(i-48) / 8
			singles[i] = float32(floats[i])
		}
		coded := safetensors.Coded{Storage: s, Data: make([]byte, s.Bytes()), Scales: []float32{0.5, -0.0625}, Zeros: []float32{1, -0.5}}
		coded.Round(singles)
		coded.Decode(singles)
		weight, scale, zero := model.Weights[0], model.Weights[1], model.Weights[2]
		values := map[*ir.Variable][]float64{weight: floats, scale: {0.5, -0.0625}, zero: {1, -0.5}}
		for i, want := range singles {
			values[model.Inputs[0]] = make([]float64, 96)
			values[model.Inputs[0]][i] = 1
			if got := ir.NewInterpreter(1, values).Value(model.Training.Loss)[0]; got != float64(want) {
				t.Errorf("%s: training rounds %v to %v, and the file to %v", s.Type, floats[i], got, want)
			}
		}
	}
}

func TestAnUpdateStaysNearTheCodes(t *testing.T) {
	s := &safetensors.Storage{Type: safetensors.AsTernary, Shape: []int{1, 96}, Along: 1}
	model, err := rounding.Apply(weighed(t), safetensors.Scheme{Weights: map[string]*safetensors.Storage{"y.weight": s}})
	if err != nil {
		t.Fatal(err)
	}
	update := model.Training.Updates[0]
	values := map[*ir.Variable][]float64{update.To: make([]float64, 96), model.Weights[1]: {2}, ir.Rate: {1}}
	for _, n := range ir.Reachable(update.Value) {
		if n.Op == ir.Read && n.Var.Role == ir.Gradient {
			values[n.Var] = slices.Repeat([]float64{-50, 0.25, 50}, 32)
		}
	}
	if got := ir.NewInterpreter(1, values).Value(update.Value)[:3]; !slices.Equal(got, []float64{3, -0.25, -3}) {
		t.Errorf("the floats become %v", got)
	}
}

func TestARoundingWithoutAPlaceIsRefused(t *testing.T) {
	_, err := rounding.Apply(weighed(t), safetensors.Scheme{Roundings: map[string]safetensors.Rounding{"gone": {}}})
	if err == nil || !strings.Contains(err.Error(), `"gone", which the net does not compute`) {
		t.Errorf("got the error %v", err)
	}
}
