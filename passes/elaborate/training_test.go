package elaborate_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/ir"
)

func TestAugmentationIsOnlyForTraining(t *testing.T) {
	const batch = 600
	for layer, want := range map[string]struct {
		predicted []float64
		drawn     []string
	}{
		"random_flip(alone: true)":     {[]float64{1, 2, 3}, []string{"[1 2 3]", "[3 2 1]"}},
		"random_crop(1, alone: true)":  {[]float64{2}, []string{"[1]", "[2]", "[3]"}},
		"random_shift(2, alone: true)": {[]float64{1, 2, 3}, []string{"[0 0 1]", "[0 1 2]", "[1 2 3]", "[2 3 0]", "[3 0 0]"}},
	} {
		n := build(t, batch, "", "input x [1, 3]; param gain = 1; output y = x |> "+layer+"; target t [shape(y)]; loss gain * sum(y * t)")
		n.set("x", slices.Repeat([]float64{1, 2, 3}, batch)...)
		near(t, layer, n.output()[:len(want.predicted)], 0, want.predicted...)

		// The gradient of the target is what training saw.
		counts := map[string]float64{}
		for seen := range slices.Chunk(n.gradient("t"), len(want.predicted)) {
			for i := range seen {
				seen[i] = math.Round(seen[i] * batch)
			}
			counts[fmt.Sprint(seen)] += float64(len(want.drawn)) / batch
		}
		for _, drawn := range want.drawn {
			if len(counts) != len(want.drawn) || math.Abs(counts[drawn]-1) > 0.25 {
				t.Errorf("%s draws %v, relative to an even share of %v", layer, counts, want.drawn)
			}
		}
	}
}

func TestOneDrawMovesSeveralTensors(t *testing.T) {
	for _, move := range []string{"random_flip(all)", "random_flip(all, axis: 1)", "random_shift(all, 2)", "random_crop(all, [2, 3])"} {
		n := build(t, 20, "", `input photo [1, 3, 4]; target mask [2, 3, 4], label [3, 4] class(12); param gain = 1
			all = [photo, mask, label]
			p, m, l = `+move+`
			output p
			loss gain * sum((p - m) ** 2) + sum(one_hot(l)[:, :, 5] != (p[0] == 5))`)
		labels := n.value(n.variable("label"))
		n.set("photo", labels...)
		n.set("mask", slices.Concat(labels, labels)...)
		near(t, move+": the disagreement", n.loss(), 0, 0)
	}
	apart := build(t, 20, "", `input a [1, 4]; target b [1, 4]; param gain = 1; output a
		moved, _ = random_flip([a, b])
		loss gain * sum((moved - a) ** 2)`)
	if apart.loss()[0] == 0 {
		t.Error("a list is never moved")
	}
}

func TestNoiseIsNormal(t *testing.T) {
	n := build(t, 200, "", "input x [100]; param gain = 1; output y = noise(x, 2); loss gain * mean((y - x) ** 2) + mean(y - x)")
	near(t, "prediction", n.output(), 0, n.value(n.variable("x"))...)
	near(t, "the variance plus the mean", n.loss(), 0.03, 4)
}

func TestInit(t *testing.T) {
	for init, want := range map[string]ir.Init{
		"xavier":         {Uniform: math.Sqrt(6.0 / (18 + 45))},
		"xavier_normal":  {Normal: math.Sqrt(2.0 / (18 + 45))},
		"he(slope: 0.5)": {Normal: math.Sqrt(2 / 1.25 / 18)},
		"he_uniform":     {Uniform: math.Sqrt(6.0 / 18)},
		"normal(0.02)":   {Normal: 0.02},
	} {
		n := build(t, 1, "", "input x [2, 3, 3]; output y = conv(x, 5, 3, init: "+init+")")
		weight, bias := n.variable("y.weight").Init, n.variable("y.bias").Init
		near(t, init, []float64{weight.Uniform, weight.Normal, bias.Uniform + bias.Normal}, 1e-12, want.Uniform, want.Normal, 0)
	}
}

func TestTheCallersInitWins(t *testing.T) {
	const layers = `layer own(x) { param gate [1, 2] = 1; return x * gate }
		layer block(x) { a = own(x); b = dense(a, 2, init: 3); c = layernorm(b, axes: 2); return dense(c, 2) }
		layer wired(x) { neurons n [2]; x[0] -> n[0]; x[1], 1 -> n[1]; return n }`
	for call, starts := range map[string]map[string]float64{
		"embedding(k, 4, init: 7)":                {"weight": 7},
		"gru(x, 2, init: 7)":                      {"weight_ih_l0": 7, "weight_hh_l0": 7},
		"learned_positions(x, init: 7)":           {"weight": 7},
		"rbf_features(x, 2, init: 7)":             {"centres": 7, "log_width": 0},
		"dense(x, 2, weight_norm: true, init: 7)": {"weight_v": 7, "weight_g": 1, "bias": 0},
		"own(x, init: 7)":                         {"gate": 7},
		"block(x, init: 7)":                       {"a.gate": 1, "b.weight": 3, "c.weight": 1, "weight": 7},
		"wired(x[0], init: 7)":                    {"n.weight": 7},
	} {
		n := build(t, 1, layers, "input x [3, 2], k class(3); output y = "+call)
		for name, want := range starts {
			got := n.variable("y." + name).Init
			near(t, call+": "+name, []float64{got.Mean, got.Uniform, got.Normal}, 0, want, 0, 0)
		}
	}
}

func TestLayerOfAnOptimiserKeepsState(t *testing.T) {
	n := build(t, 1, `layer total(g) { state sum; update sum = sum + g; return sum }
		optimizer own(w, rate = 1) { return w - rate * total(w') }`, "input x; param w = 0; output y = w * x; loss y; train own")
	n.set("x", 2)
	n.step()
	n.step()
	near(t, "w", n.value(n.variable("w")), 0, -6)
}

func TestRateFactorsMultiply(t *testing.T) {
	n := build(t, 1, "layer inner(x) { param w = 0; return x + w }\nlayer outer(x) { return inner(x, rate_factor: 0.5) }",
		"input x; a = inner(x); b = outer(a, rate_factor: 0.5); output b; loss b; train sgd(rate: 1)")
	n.step()
	near(t, "the weights", slices.Concat(n.value(n.variable("a.w")), n.value(n.variable("b.w"))), 0, -1, -0.25)
}

func TestOnlyFilledInputsMayBeMissing(t *testing.T) {
	n := build(t, 1, "", "input filled, leaking, plain; output y = fill_missing(log(concat(filled, leaking))) + leaking + plain")
	for _, v := range n.Inputs {
		if v.MayBeMissing != (v.Name == "filled") {
			t.Errorf("%s may be missing: %t", v.Name, v.MayBeMissing)
		}
	}
}

func TestArgmaxTakesTheFirstGreatest(t *testing.T) {
	n := build(t, 2, "", "input x [2, 3]; output y = argmax(x)")
	n.set("x", 1, 5, 5, -1, -2, -3, 0, 0, 7, 3, 4, 2)
	near(t, "argmax", n.output(), 0, 1, 0, 2, 1)
}
