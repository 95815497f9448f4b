package elaborate_test

import (
	"math"
	"slices"
	"testing"
)

func TestForwardPitfalls(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		shape, layer string
		x, want      []float64
	}{
		{"[1, 3]", "maxpool(3, stride: 1, pad: 1)", []float64{-3, -1, -2}, []float64{-1, -1, -1}},
		{"[4]", "layernorm", []float64{40000, 40001, 40002, 40003}, []float64{-1.3416, -0.4472, 0.4472, 1.3416}},
		{"[2]", "softplus", []float64{100, -100}, []float64{100, 0}},
		{"[3]", "softmax", []float64{-500, 200, 1000}, []float64{0, 0, 1}},
		{"[1]", "relu", []float64{nan}, []float64{nan}},
		{"[1]", "leaky_relu", []float64{nan}, []float64{nan}},
		{"[1, 4]", "maxpool(2)", []float64{nan, 1, 1, nan}, []float64{nan, nan}},
	} {
		n := build(t, 1, "", "input x "+c.shape+"; output y = x |> "+c.layer)
		n.set("x", c.x...)
		near(t, c.layer, n.output(), 1e-4, c.want...)
	}
}

func TestShapePitfalls(t *testing.T) {
	for _, c := range []struct {
		shape, layer string
		want         []int
	}{
		{"[1, 6, 6]", "maxpool(2, stride: 1, pad: [0, [1, 1]])", []int{1, 5, 7}},
		{"[1, 9, 9]", "conv(1, 3, dilation: 3)", []int{1, 3, 3}},
		{"[1, 10, 10]", "maxpool(1, stride: 2, ceil_mode: true)", []int{1, 5, 5}},
		{"[1, 5, 5]", "maxpool(2, ceil_mode: true)", []int{1, 3, 3}},
	} {
		n := build(t, 1, "", "input x "+c.shape+"; output y = x |> "+c.layer)
		if got := n.Outputs[0].To.Shape.Example().Sizes(); !slices.Equal(got, c.want) {
			t.Errorf("%s of %s has the shape %v, want %v", c.layer, c.shape, got, c.want)
		}
	}
}

func TestGradientPitfalls(t *testing.T) {
	for _, c := range []struct {
		start, loss string
		value       float64
		gradient    []float64
	}{
		{"[1, 2] = 2", "maxpool(w, 2) + zero", 2, []float64{1, 0}},
		{"[1, 2] = 0", "lppool(w, 2, 2) + lppool(w, 1.5, 2) + zero", 0, []float64{0, 0}},
		{"[2] = 0", "sum(relu(w) + zero)", 0, []float64{0, 0}},
		{"[3] = [-500, 200, 400]", "cross_entropy(w + zero, first)", 900, []float64{-1, 0, 1}},
		{"[3] = [-500, 200, 400]", "cross_entropy(log_softmax(w), first)", 900, []float64{-1, 0, 1}},
		{"= -100", "binary_cross_entropy(sigmoid(w + zero), 1)", 100, []float64{-1}},
		{"= 1000", "binary_cross_entropy(concat(sigmoid(w), sigmoid(w + zero)), [0, 0])", 1000, []float64{1}},
		{"= 0", "binary_cross_entropy(bounded(w + zero, 0, 1), 1)", 100, []float64{-1e12}},
		{"= 0", "binary_cross_entropy(sigmoid(w + zero) ** 1.5, 1)", 1.5 * math.Ln2, []float64{-0.75}},
		{"= -1000", "logistic_loss(w + zero, 1)", 1000, []float64{-1}},
		{"= -3", "2 * straight_through(w + zero, sign)", -2, []float64{2}},
	} {
		n := build(t, 1, "", "input zero; target first class(3); output zero; param w "+c.start+"; loss "+c.loss)
		n.set("zero", 0)
		near(t, c.loss, n.loss(), 1e-12, c.value)
		near(t, "the gradient of "+c.loss, n.gradient("w"), 1e-12, c.gradient...)
	}
}

func TestRunningStatistics(t *testing.T) {
	for _, c := range []struct {
		name, body     string
		x              []float64
		mean, variance float64
	}{
		{"unbiased", "n = batchnorm(x)", []float64{1, 2, 3, 6}, 0.3, 1.3667},
		{"one example", "n = batchnorm(x)", []float64{5}, 0.5, 0.9},
		{"frozen", "n = batchnorm(x, frozen: true)", []float64{1, 2, 3, 6}, 0, 1},
		{"shared", `shared n = batchnorm; n = n(x) + n(2 * x)`, []float64{1, 2, 3, 6}, 0.87, 3.0967},
	} {
		n := build(t, len(c.x), "", "input x [1]\n"+c.body+"\noutput y = dense(n, 1); loss y")
		n.set("x", c.x...)
		n.step()
		got := slices.Concat(n.value(n.variable("n.running_mean")), n.value(n.variable("n.running_var")))
		near(t, c.name, got, 1e-4, c.mean, c.variance)
	}
}

func TestDropout(t *testing.T) {
	const size = 4000
	n := build(t, 1, "", `input x [4000]; param w [4000] = 1; param v [2000, 2] = 1
		output y = dropout(x * w, 0.25) + dropout(x * w, 0.25) * 10
		loss sum(y) + sum(channel_dropout(v * x[0], 0.5))`)
	n.set("x", slices.Repeat([]float64{1}, size)...)
	near(t, "prediction", n.output(), 0, slices.Repeat([]float64{11}, size)...)

	shares := map[int]float64{}
	for _, g := range n.gradient("w") {
		shares[int(math.Round(g*0.75))] += 1.0 / size
	}
	near(t, "the shares of two independent masks", []float64{shares[0], shares[1], shares[10], shares[11]}, 0.02,
		1.0/16, 3.0/16, 3.0/16, 9.0/16)
	for channel := range slices.Chunk(n.gradient("v"), 2) {
		if channel[0] != channel[1] || channel[0] != 0 && channel[0] != 2 {
			t.Fatalf("a channel is scaled by %v", channel)
		}
	}
}

func TestFeatures(t *testing.T) {
	n := build(t, 1, "", "input x [2]; output y = rbf_features(x, 2, width: 2, start: [[1, 2], [4, 6]])")
	n.set("x", 1, 2)
	near(t, "rbf_features", n.output(), 1e-12, 1, math.Exp(-25.0/8))

	n = build(t, 1, "", "input x [2]; output y = cosine_features(x, 1, frozen: true)")
	n.set("x", 1, 2)
	n.set("y.weight", 3, 4)
	n.set("y.bias", 5)
	near(t, "cosine_features", n.output(), 1e-12, math.Sqrt2*math.Cos(16))

	build(t, 2, "", "input x [3]; output y = x |> rbf_features(4) |> cosine_features(2); loss sum(y)").checkGradients()
}

func TestLocalContrastNorm(t *testing.T) {
	n := build(t, 1, "", "input x [1, 3]; output y = local_contrast_norm(x, 3, epsilon: 0)")
	x, side := []float64{1, 5, 2}, math.Exp(-8.0/9)
	blur := func(v []float64) []float64 {
		return []float64{(v[0] + side*v[1]) / (1 + side), (v[1] + side*(v[0]+v[2])) / (1 + 2*side), (v[2] + side*v[1]) / (1 + side)}
	}
	var centred, squares, want []float64
	for i, mean := range blur(x) {
		centred, squares = append(centred, x[i]-mean), append(squares, (x[i]-mean)*(x[i]-mean))
	}
	variances := blur(squares)
	floor := (math.Sqrt(variances[0]) + math.Sqrt(variances[1]) + math.Sqrt(variances[2])) / 3
	for i := range x {
		want = append(want, centred[i]/max(math.Sqrt(variances[i]), floor))
	}
	n.set("x", x...)
	near(t, "local_contrast_norm", n.output(), 1e-12, want...)

	build(t, 2, "", "input x [2, 5, 4]; output y = x |> conv(2, 1) |> local_contrast_norm(3); loss mse(y, x)").checkGradients()
}

func TestRemaindersOfLargeNumbers(t *testing.T) {
	n := build(t, 1, "", `input t; const large = 1796248576
		output y = concat(t % 7, t % 60, large % 7, large % -60, fmod(-large, 60), 2 ** 70 % 7, 1e6 % 0.1)`)
	n.set("t", 1796248576)
	near(t, "y", n.output(), 0, 3, 16, 3, -44, -16, 2, math.Mod(1e6, 0.1))
}

func TestHiddenKeysHaveNoShare(t *testing.T) {
	for mask, want := range map[string][]float64{
		"causal: true, padding: keep == 0":               {0, 2, 400},
		"causal: true, bias: log(keep)":                  {0, 2, 400},
		"causal: true, bias: (1 - keep) * -3.4028234e38": {1, 2, 400},
		"bias: log(keep * 0)":                            {0, 0, 0},
	} {
		n := build(t, 1, "", "input x [3, 1], keep [3]; param gain = 1; output y = attend(x * gain, x, x * gain, "+mask+"); loss sum(y)")
		n.set("x", 1, 2, 400)
		n.set("keep", 0, 1, 1)
		near(t, mask, n.output(), 1e-12, want...)
		near(t, mask+": the gradient", n.gradient("gain"), 1e-12, want[0]+want[1]+want[2])
	}
}
