package elaborate_test

import (
	"testing"

	"github.com/netc/netc/ir"
)

func TestValues(t *testing.T) {
	const declarations = `
		const scale = factorial(3)
		layer factorial(n int) {
			if n == 0 { return 1 }
			return n * factorial(n - 1)
		}
		layer twice(x, f layer) { return x |> f |> f }`
	for _, c := range []struct {
		body string
		want []float64
	}{
		{"y = -2 ** 2 + 2 ** 3 ** 2 / 4 - 7 % 4 - -7 % 4", []float64{120}},
		{"y = x + 1 |> sum", []float64{9}},
		{"y = x * scale - [1, 2, 3]", []float64{5, 10, 15}},
		{"y = twice(-x, leaky_relu(slope: 0.5))", []float64{-0.25, -0.5, -0.75}},
		{"relu = relu(x - 2); y = relu(relu - 0.5)", []float64{0, 0, 0.5}},
		{"loss, input = [x[0], x[-1]]; y = concat(loss, input)", []float64{1, 3}},
		{"y = where(x != 2, x, 0) + (x >= 3)", []float64{1, 0, 4}},
		{"y = 0; for a, b in [[1, 2], [3, 4]] { y = y + a * x[1] + b }", []float64{14}},
		{"if 1 > 2 { y = 1 } else if not training and scale == 6 { y = 2 } else { y = 3 }", []float64{2}},
		{"y = range(10, 0, -3)[1:] * x", []float64{7, 8, 3}},
		{"over i < 3, j < 2 { y[j, i] += x[2 - i] * x[j] }", []float64{3, 2, 1, 6, 4, 2}},
		{"over i < 2, k < 2 { y[i] += x[i + k] }", []float64{3, 5}},
		{"over i < 3 { y[2 * i] = x[i] }", []float64{1, 0, 2, 0, 3}},
	} {
		n := build(t, 1, declarations, "input x [3]\n"+c.body+"\noutput y")
		n.set("x", 1, 2, 3)
		near(t, c.body, n.output(), 1e-12, c.want...)
	}
}

func TestWeightNames(t *testing.T) {
	const declarations = `
		layer unit(x) { param w; return x * w }
		layer wrapped(x) { return unit(x) }
		layer pair(x) { return x |> unit |> unit }
		layer nested(x) { inner = unit(x); return unit(inner, name: "last") }`
	for body, want := range map[string]string{
		"y = x |> unit |> relu":                                              "y.w",
		"y = unit(unit(x))":                                                  "y.0.w y.1.w",
		"y = unit(x); y = unit(y)":                                           "y.0.w y.1.w",
		"for i in range(1) { y = unit(x) }":                                  "y.0.w",
		"y = x; for i in range(2) { param w; y = y * w }":                    "w.0 w.1",
		`y = x |> unit(name: "features.0") |> unit`:                          "features.0.w y.w",
		`for i in [3, 5] { y = unit(x, name: "stage{i + 1}") }`:              "stage4.w stage6.w",
		"a = wrapped(x); b = pair(a); y = nested(b)":                         "a.w b.0.w b.1.w y.inner.w y.last.w",
		"shared s = unit |> pair; y = s(x) + s(2 * x)":                       "s.0.w s.1.0.w s.1.1.w",
		"a = pair(x); y = a * a.1.w":                                         "a.0.w a.1.w",
		"y = unit(x); y = unit(y * y.w); if training { y = y * y.1.w }":      "y.0.w y.1.w",
		"y = unit(x); y = unit(y * y.0.w)":                                   "y.0.w y.1.w",
		`a = nested(unit(x, name: "p.0")); y = a.inner.w * a.last.w * p.0.w`: "p.0.w a.inner.w a.last.w",
		"for i in range(11) { y = unit(x) }; y = y.10.w":                     "y.0.w y.1.w y.2.w y.3.w y.4.w y.5.w y.6.w y.7.w y.8.w y.9.w y.10.w",
		"if training { x = unit(x) }; y = unit(x)":                           "y.w x.w",
	} {
		if got := build(t, 1, declarations, "input x\n"+body+"\noutput y").weightNames(); got != want {
			t.Errorf("%s\nnames %s, want %s", body, got, want)
		}
	}
}

// A dotted name means the weights so far, also in training, when all the later ones are known.
func TestLaterWeightsDoNotTakeANameAway(t *testing.T) {
	n := build(t, 1, "", `input k class(5)
		e = embedding(k, 2)
		e = dense(dropout(e, 0.5), 5, weight: e.weight)
		output e
		loss cross_entropy(e, k)`)
	if got, want := n.weightNames(), "e.0.weight e.1.bias"; got != want {
		t.Errorf("names %s, want %s", got, want)
	}
}

func TestAppendLeavesOtherListsAlone(t *testing.T) {
	build(t, 1, "", `input x; output x
		a = []
		for i in range(30000) { a = append(a, i) }
		b, c = [append(a, "b"), append(a, "c")]
		require a == range(30000) and b[-1] == "b" and c[-1] == "c", "they have changed"`)
}

func TestGradientsOfAValueWithManyUses(t *testing.T) {
	build(t, 2, "", `input x [2]
		h = dense(x, 101)
		y = 0
		for i in range(101) { y = y + tanh(h[i]) * (i + 1) / 101 }
		output y
		loss y`).checkGradients()
}

func TestOnlyWhatTheLossReachesIsUpdated(t *testing.T) {
	n := build(t, 2, "", `input x [2]
		fixed = dense(x, 2, frozen: true)
		stopped = dense(x, 2) |> stop_gradient
		output unused = dense(x, 2)
		tied = dense(fixed + stopped, 2, bias: false)
		loss mse(dense(tied, 2, bias: false, weight: transpose(tied.weight)), x)
		loss sum(tied.weight ** 2)
		train sgd`)
	if updates := n.Training.Updates; len(updates) != 1 || updates[0].To.Name != "tied.weight" {
		t.Errorf("the updates are %v", updates)
	}
	if origin := n.Training.Updates[0].Value.Origin; origin.Text != "update tied.weight" {
		t.Errorf("the update comes from %v", origin)
	}
}

func TestModel(t *testing.T) {
	n := build(t, 1, "", `
		// What was seen.
		input x [2]
		target label class(3) // What it was.
		output y = x
			|> dense(3)
		loss cross_entropy(y, label)`)
	if x, label := n.Inputs[0], n.Targets[0]; x.Doc != "What was seen." || label.Doc != "What it was." ||
		label.Type != ir.Int || label.Classes != 3 || !label.Shape.Equal(ir.Batched()) {
		t.Errorf("x is %+v and label is %+v", x, label)
	}
	want := ir.Origin{File: "test.net", Line: 7, Column: 3, Text: "output y = x |> dense(3)"}
	got := n.Outputs[0].Value.Origin
	if want.Call = got.Call; got != want || got.Call.Layer != "dense" {
		t.Errorf("y comes from %+v, want %+v", got, want)
	}
	if train := n.Training; train.Rate != 0.001 || train.Batch != 32 || train.Epochs != 10 {
		t.Errorf("the defaults are %+v", train)
	}
	near(t, "the range of the starting weights, squared", []float64{n.Weights[0].Init.Uniform * n.Weights[0].Init.Uniform}, 1e-12, 1.5)
}

func TestDeclaredGradientOfSharedParameter(t *testing.T) {
	const scaled = `layer scaled(x) {
		param w [2]
		y = x * w
		gradient y {
			x' = y' * w
			w' = y' * x
		}
		return y
	}`
	build(t, 3, scaled, "input x [2]; output y = x |> dense(2) |> scaled |> tanh; loss sum(y)").checkGradients()
}
