package onnx

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/netc/netc/runtime/safetensors"
)

func TestRandomOperators(t *testing.T) {
	model := build("input x n,2", "ints shape 1,2000,1", "ints one 1", "column = Unsqueeze x one", "wide = Expand column shape",
		"normal = RandomNormalLike wide", "again = RandomNormalLike wide", "uniform = RandomUniform shape=2,2000", "coins = Bernoulli wide",
		"logits = Log x", "drawn = Multinomial logits sample_size=4000",
		"output normal", "output again", "output uniform", "output coins", "output drawn")
	net, x := must(settle(model, "m.onnx", Options{})), floats("x", []int{2, 2}, 0.1, 0.3, 0.1, 0.3)
	got := interpret(t, net, x)
	for i, want := range [][2]float64{{0, 1}, {0, 1}, {0.5, math.Sqrt(1.0 / 12)}, {0.2, 0.4}, {0.75, math.Sqrt(3) / 4}} {
		values := elements(got[i])
		mean, deviation := stat.MeanStdDev(values, nil)
		if math.Abs(mean-want[0]) > 0.04*want[1] || math.Abs(deviation-want[1]) > 0.04*want[1] {
			t.Errorf("%s has the mean %g and the deviation %g, not %v", got[i].Name, mean, deviation, want)
		}
	}
	normal := elements(got[0])
	for what, other := range map[string][]float64{"operators": elements(got[1]), "neighbours": normal[1:], "examples": normal[4000:]} {
		if correlation := stat.Correlation(normal[:4000], other[:4000], nil); math.Abs(correlation) > 0.05 {
			t.Errorf("%s have a correlation of %g", what, correlation)
		}
	}

	// Rows without seeds are numbered from 0.
	seeded := elements(interpret(t, net, append(x, integers("seed", safetensors.I32, 1, 0)))[0])
	pinned := elements(interpret(t, must(settle(model, "m.onnx", Options{Pins: map[string][]float64{"seed": {1}}})), x)[0])
	if !slices.Equal(seeded[:4000], normal[4000:]) || !slices.Equal(pinned[:4000], normal[4000:]) {
		t.Error("one seed should give the same numbers")
	}
}
