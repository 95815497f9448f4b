package verify

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

func draw(t *testing.T, source string) *Trial {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	starts, _ := weights.Values(nil, model)
	return newTrial(model, Options{Weights: starts, AreUntrained: true, Seed: 1})
}

// runnersOf gives a trial's weights and examples to the code of a source, which need not be quite its own.
func runnersOf(t *testing.T, trial *Trial, source string) []*Runner {
	t.Helper()
	e, err := engine.StartForEveryTarget(draw(t, source).Model, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	runners, err := trial.Runners(e)
	if err != nil {
		t.Fatal(err)
	}
	return runners
}

func judge(t *testing.T, trial *Trial, runners []*Runner) Report {
	t.Helper()
	report, err := trial.Judge(runners)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func gradientsFrom(t *testing.T, r *Runner, batch int) Tensors {
	t.Helper()
	step := r.backward(r.newTrainer(r.weights, batch))
	if r.Err != nil {
		t.Fatal(r.Err)
	}
	return step.Gradients
}

func failedChecks(report Report) string {
	var checks []string
	for _, f := range report.Failures() {
		checks = append(checks, f.Check)
	}
	slices.Sort(checks)
	return strings.Join(slices.Compact(checks), "; ")
}

// TestFaultsAreFound stands in for a faulty compiler by running a net that differs a little from the one that is judged.
func TestFaultsAreFound(t *testing.T) {
	const source = `net N {
		input x [4]
		state last [4]
		statistic mean = x + 0, start: 0
		y = x + last - mean |> dense(8, bias: false) |> batchnorm(momentum: 0.1) |> relu |> dense(2)
		update last = x * 1
		output y
		entry double { output z = y * 2 }
		loss sum(y * y)
		train heavy
	}
	optimizer heavy(w, rate = 0.01) {
		state velocity
		update velocity = 0.9 * velocity + w'
		return w - rate * velocity
	}`
	for _, c := range []struct{ right, wrong, failing string }{
		{"", "", ""},
		{"x * 1", "x * 1.001", "Stream"},
		{"x + 0", "x + 0.001", "Calibrate"},
		{"y * 2", "y * 2.0002", "Double; DoubleBatch"},
		{"momentum: 0.1", "momentum: 0.101", "Update, Step"},
		{"rate = 0.01", "rate = 0.01001", "Update, Step"},
		{"0.9 * velocity", "0.901 * velocity", "Update, Step"}, // only the second step differs
	} {
		t.Run(c.wrong, func(t *testing.T) {
			t.Parallel()
			trial := draw(t, source)
			report := judge(t, trial, runnersOf(t, trial, strings.Replace(source, c.right, c.wrong, 1)))
			if failedChecks(report) != c.failing {
				t.Errorf("want only %q to fail:\n%s", c.failing, report)
			}
		})
	}
}

const deepNet = `layer corner(x) {
	y = relu(x)
	gradient y { x' = where(x > 0, y', 0) }
	return y
}
net Deep {
	input x [3, 32, 32]
	target label class(5)
	early = x |> conv(6, 3, pad: 1, bias: false) |> batchnorm |> relu
	late = early |> conv(2, 1) |> relu
	first = concat(early, late) |> maxpool(3, stride: 1)
	second = first |> conv(8, 3, pad: 1) |> batchnorm |> corner
	third = second |> conv(8, 3, pad: 1) |> batchnorm |> relu6
	output y = first + third |> leaky_relu |> conv(8, 3, stride: 2) |> abs |> global_avgpool |> dense(5)
	loss cross_entropy(y, label)
}`

// roughGradients runs a net on inputs that are a little off, so that on any machine it takes some corners on the other side.
func roughGradients(t *testing.T, b *batch, source string) Tensors {
	input, rough := b.Model.Inputs[0], *b.Trial
	pixels := slices.Clone(b.Values[input])
	for i := range pixels {
		pixels[i] += 2e-5 * math.Sin(float64(i*i))
	}
	rough.Values = b.replaced(Values{input: pixels})
	return gradientsFrom(t, runnersOf(t, &rough, source)[0], b.size)
}

func TestCornersHideNoFault(t *testing.T) {
	t.Parallel()
	b := draw(t, deepNet).batch(19)
	got := roughGradients(t, b, deepNet)
	if gap := b.compareGradients(got); !(gap.Error <= gradientTolerance) {
		t.Fatalf("right gradients are off by %.1e: %s", gap.Error, gap.Detail)
	}
	if search := b.objectives[0].corners; search == nil || len(search.made) < 5 {
		t.Fatal("too few corners were crossed to tell")
	}

	scales := b.objectives[0].scales
	for _, v := range b.Gradients() {
		if v.Like.Name == "second.0.weight" || v.Like.Name == "third.1.bias" {
			right := got[v][3]
			got[v][3] += float32(2 * gradientTolerance * scales[v])
			if gap := b.compareGradients(got); gap.Error <= gradientTolerance {
				t.Errorf("an error of twice the tolerance in one element of %s passes", v.Like.Name)
			}
			got[v][3] = right
		}
	}
	for _, wrong := range []string{"x > 0.001, y', 0", "x > 0, y', 0.002 * y'"} {
		got := roughGradients(t, b, strings.Replace(deepNet, "x > 0, y', 0", wrong, 1))
		if gap := b.compareGradients(got); gap.Error <= gradientTolerance || !strings.Contains(gap.Detail, "of second.") {
			t.Errorf("where(%s) gives %+v", wrong, gap)
		}
	}
}

// Faint inputs make the batch norm magnify the terms of the bias's gradient, which is zero.
func TestCancellingTermsPass(t *testing.T) {
	t.Parallel()
	const source = `net Faint {
		input x [1, 28, 28]
		target label class(3)
		output y = x / 255 |> conv(8, 3) |> batchnorm |> relu |> flatten |> dense(3)
		loss cross_entropy(y, label)
	}`
	trial := draw(t, source)
	runners := runnersOf(t, trial, source)
	if report := judge(t, trial, runners); !report.Passed() {
		t.Errorf("\n%s", report)
	}
	b := trial.batch(trial.Batches[0])
	got := gradientsFrom(t, runners[0], b.size)
	bias := slices.IndexFunc(trial.Gradients(), func(v *ir.Variable) bool { return v.Like.Name == "y.0.bias" })
	got[trial.Gradients()[bias]][0] = 0.05
	if gap := b.compareGradients(got); gap.Error <= gradientTolerance {
		t.Errorf("a bias with a gradient is off by only %v", gap.Error)
	}
}

func TestExamplesSuitTheStatistics(t *testing.T) {
	trial := draw(t, "net N { input a, b; output y = concat(b, a) |> fill_missing |> standardise(name: \"s\") }")
	for _, v := range trial.Model.Weights {
		if v.Name == "s.centre" {
			trial.Values[v] = []float64{4000, -50}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	trial.DrawExamples(random, func(*ir.Variable) float64 { return random.Float64() })
	trial.suitStatistics()
	if y := Magnitude(trial.Interpreter(trial.Batches[0]).Value(trial.Model.Outputs[0].Value)); y < 1 || y > 2.01 {
		t.Errorf("the examples are up to %v deviations from the means", y)
	}
}

func TestWhatIsNotCheckedFails(t *testing.T) {
	trial := draw(t, "net N { input x [2]; output y = x }")
	if _, err := trial.Judge(nil); err == nil {
		t.Error("a trial passes on no target")
	}
	b, outputs := trial.batch(1), trial.Model.Outputs
	for _, c := range []struct {
		got  []float32
		want []float64
	}{
		{[]float32{1}, []float64{1, 2}},
		{[]float32{float32(math.NaN()), 9}, []float64{1, 2}},
		{[]float32{1, float32(math.Inf(1))}, []float64{1, 2}},
		{[]float32{1, float32(math.NaN())}, []float64{1, math.NaN()}},
	} {
		if gap := b.compareOutputs(outputs, Tensors{outputs[0].To: c.got}, func(ir.Assign) []float64 { return c.want }); gap.Error <= ValueTolerance {
			t.Errorf("%v passes for %v", c.got, c.want)
		}
	}
}
