package elaborate_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// fitScalars sets each statistic to its mean over the batch.
func (n *net) fitScalars() {
	for _, s := range n.Statistics {
		n.values[s.To] = []float64{stat.Mean(n.evaluate(s.Value)[0], nil)}
	}
}

func TestRobustScale(t *testing.T) {
	bent := func(z float64) float64 { return z / math.Sqrt(1+z*z/9) }
	rare := math.Sqrt(40) / 41 // the deviation of one 1 among forty zeros
	for name, test := range map[string]struct{ first, second, last, wantFirst, wantLast float64 }{
		"an outlier": {9, 11, 1e30, bent(-1), 3},
		"a rare 1":   {0, 0, 1, 0, bent(1 / rare)},
		"a constant": {7, 7, 7, 0, 0},
	} {
		n := build(t, 41, "", "input x; output y = robust_scale(x)")
		n.set("x", append(slices.Repeat([]float64{test.first, test.second}, 20), test.last)...)
		n.fitScalars()
		y := n.output()
		near(t, name, []float64{y[0], y[40]}, 1e-6, test.wantFirst, test.wantLast)
	}
}

func TestEmbedNumbers(t *testing.T) {
	n := build(t, 1, "", "input x [2]; output y = embed_numbers(x, size: 1, waves: 1)")
	n.set("x", 0.5, 2)
	near(t, "at the start", n.output(), 0, 0.5, 2, 0, 0)
	n.set("y.frequency", 1, 0.25)
	n.set("y.phase", 0, math.Pi)
	n.set("y.weight", 3, 5)
	near(t, "with weights", n.output(), 1e-6, 0.5, 2, -3, 5)
}

func TestEnsemblesTrainApartAndPredictTogether(t *testing.T) {
	n := build(t, 1, "", `input x [1]; target t
		hidden = x |> weigh_features(name: "gate") |> ensemble(2, name: "copies") |> member_dense(1)
		output y = member_heads(hidden, 1)[:, 0]
		loss ensemble_loss(y, t, mse)`)
	n.set("x", 1)
	n.set("t", 4)
	n.set("copies.scale", 1, -1)
	n.set("hidden.weight", 2)
	n.set("hidden.bias", 1, 0)
	n.set("y.weight", 1, -2.5)
	near(t, "the members", n.output(), 1e-6, 3, 5)
	near(t, "the loss in training", n.loss(), 1e-6, 1)
	near(t, "the loss of the mean", n.evaluate(n.Loss)[0], 1e-6, 0)
	n.checkGradients()

	build(t, 1, "", `input x [2]; target t class(3)
		output y = x |> ensemble(2) |> member_heads(3)
		loss ensemble_loss(y, t, cross_entropy(class_weights: "balanced"))`).checkGradients()
}

func TestEmbedPair(t *testing.T) {
	n := build(t, 1, "", "input a class(2), b class(2); output y = embed_pair(a, b, 1)")
	n.set("b", 1)
	n.set("y.first.weight", 2, 3)
	n.set("y.second.weight", 5, 7)
	near(t, "the pair", n.output(), 0, 2, 7, 14)
}

func TestLastKnown(t *testing.T) {
	nan := math.NaN()
	n := build(t, 3, "", "input x [3]; output y = last_known(x)")
	n.set("x", 1, 2, 3, 4, nan, nan, nan, nan, nan)
	n.set("y.present", 0.5, 1, 1)
	n.set("y.total", 4, 0, 0)
	near(t, "the last", n.output(), 0, 3, 4, 8)
}
