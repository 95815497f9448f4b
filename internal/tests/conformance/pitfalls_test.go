package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/ir"
)

// values holds tensors by name.
type values map[string][]float64

// pitfall is a fault that other engines have shipped, as a net and the right results for it.
type pitfall struct {
	name, body string
	batch      int    // 1 unless given
	given      values // inputs, targets and weights; the others are random
	shape      []int  // of the first output
	output     []float64
	loss       []float64 // in training mode
	gradients  values
	stepped    values // weights after one step
}

var nan = math.NaN()

// long repeats values until they fill whole vectors and a tail.
func long(values ...float64) []float64 { return slices.Repeat(values, 19) }

// A parameter p that is added to an input shows the gradient of that input.
var pitfalls = []pitfall{
	{
		name: "PaddingOrder", body: "input x [1, 6, 6]; output y = maxpool(x, 2, stride: 1, pad: [[0, 0], [1, 1]])",
		shape: []int{1, 5, 7},
	}, {
		name: "PaddingValue", body: "input x [1, 3]; output y = maxpool(x, 3, stride: 1, pad: 1)",
		given: values{"x": {-3, -1, -2}}, output: []float64{-1, -1, -1},
	}, {
		name: "Dilation", body: "input x [1, 9, 9]; output y = conv(x, 1, 3, dilation: 3)",
		shape: []int{1, 3, 3},
	}, {
		name: "NoWindowPastTheEnd", body: "input x [1, 10, 10]; output y = maxpool(x, 1, stride: 2, ceil_mode: true)",
		shape: []int{1, 5, 5},
	}, {
		name: "WindowThatOverhangs", body: "input x [1, 5, 5]; output y = maxpool(x, 2, ceil_mode: true)",
		shape: []int{1, 3, 3},
	}, {
		name: "Ties", body: "input x [19, 2]; param p [19, 2]; output y = maxpool(x + p, 2); loss sum(y)",
		given: values{"x": long(2, 2), "p": long(0, 0)}, gradients: values{"p": long(1, 0)},
	}, {
		name: "RunningStatistics", body: "input x [1]; output y = batchnorm(x); loss sum(y)", batch: 4,
		given:   values{"x": {1, 2, 3, 6}, "y.running_mean": {0}, "y.running_var": {1}},
		stepped: values{"y.running_mean": {0.3}, "y.running_var": {1.3667}},
	}, {
		name: "FrozenBatchNorm", body: "input x [1]; n = x |> dense(1) |> batchnorm(frozen: true); output y = n; loss sum(y)", batch: 4,
		given:   values{"n.1.running_mean": {0.5}, "n.1.running_var": {2}, "n.1.weight": {3}},
		stepped: values{"n.1.running_mean": {0.5}, "n.1.running_var": {2}, "n.1.weight": {3}},
	}, {
		name: "FoldingABias", body: "input x [1, 2]; c = conv(x, 1, 1); n = batchnorm(c, epsilon: 0); output n",
		given: folded, output: []float64{7, 10},
	}, {
		name: "FoldingASharedResult", body: "input x [1, 2]; c = conv(x, 1, 1); n = batchnorm(c, epsilon: 0); output y = concat(n, c)",
		given: folded, output: []float64{7, 10, 5, 7},
	}, {
		name:  "FoldingASharedWeight",
		body:  "input x [1, 2]; shared c = conv(1, 1); n = batchnorm(c(x), epsilon: 0); output y = concat(n, c(-x))",
		given: folded, output: []float64{7, 10, 1, -1},
	}, {
		name: "Cancellation", body: "input x [4]; output y = layernorm(x)",
		given:  values{"x": {40000, 40001, 40002, 40003}, "y.weight": {1, 1, 1, 1}, "y.bias": {0, 0, 0, 0}},
		output: []float64{-1.3416, -0.4472, 0.4472, 1.3416},
	}, {
		name:  "OverflowInSoftmax",
		body:  "input x [3]; target t class(3); param p [3]; output y = softmax(x + p); loss cross_entropy(x + p, t)",
		given: values{"x": {-500, 200, 400}, "t": {0}, "p": {0, 0, 0}}, output: []float64{0, 0, 1},
		loss: []float64{900}, gradients: values{"p": {-1, 0, 1}},
	}, {
		name: "OverflowInSigmoid", body: "input x [1]; target t [1]; param p [1]; output y = sigmoid(x + p); loss binary_cross_entropy(y, t)",
		given: values{"x": {-100}, "t": {1}, "p": {0}}, loss: []float64{100}, gradients: values{"p": {-1}},
	}, {
		name: "OverflowInSoftplus", body: "input x [38]; output y = softplus(x)",
		given: values{"x": long(100, -100)}, output: long(100, 0),
	}, {
		name: "NaNThroughRelu", body: "input x [57]; output y = relu(x)",
		given: values{"x": long(nan, -1, 2)}, output: long(nan, 0, 2),
	}, {
		name: "NaNThroughMaxpool", body: "input x [19, 6]; output y = maxpool(x, 2)",
		given: values{"x": long(nan, 1, 1, nan, 1, 2)}, output: long(nan, nan, 2),
	}, {
		// One row of relu's results skips the weights that its zeros meet, and NaN is not zero.
		name: "NaNThroughLayers", body: "input x [19]; output y = x |> dense(600) |> relu |> dense(304)",
		given: values{"x": long(nan)}, output: slices.Repeat(long(nan), 16),
	}, {
		// Go keeps no variable of over 128 KB on the stack.
		name: "NoAllocationForLargeStructs", body: "input x [40000]; param p; output y = x * p; loss mean(y)",
	}, {
		// Both the sources of n and the output hold a[0], which must therefore be stored.
		name: "SliceInTwoConcats", batch: 7,
		body: `input x [1]; neurons a [5]: abs; neurons n [19]: relu; x, 1 -> a; a[0], x, 1 -> n
			output y = concat(n, a[:1]); loss mean(y * y); train nesterov(rate: 0.003), batch: 1`,
	}, {
		name: "SquareWeight", body: "input x [2]; output y = dense(x, 2, bias: false)",
		given: values{"x": {1, 10}, "y.weight": {1, 2, 3, 4}}, output: []float64{21, 43},
	},
}

// folded makes c = 2x + 3, and n = 3 (c - 1) / 2 + 1.
var folded = values{
	"x": {1, 2}, "c.weight": {2}, "c.bias": {3},
	"n.weight": {3}, "n.bias": {1}, "n.running_mean": {1}, "n.running_var": {4},
}

func TestPitfalls(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for _, p := range pitfalls {
		c := newCase(compile(t, fmt.Sprintf("net %s { %s }", p.name, p.body)), 1, max(p.batch, 1))
		for name, given := range p.given {
			c.Values[c.variable(t, name)] = given
		}
		cases = append(cases, c)
	}
	run(t, cases, func(t *testing.T, i int, runners []*verify.Runner) {
		p, c := pitfalls[i], cases[i]
		c.check(t, runners)
		if got := c.Model.Outputs[0].To.Shape.Example().Sizes(); p.shape != nil && !slices.Equal(got, p.shape) {
			t.Errorf("the output has the shape %v, not %v", got, p.shape)
		}
		for _, r := range runners {
			p.check(t, c, r)
		}
	})
}

func (p pitfall) check(t *testing.T, c *testCase, r *verify.Runner) {
	check := func(what string, got []float32, want []float64) {
		if want != nil {
			checker{t, r.Target}.close(what, got, want, valueTolerance, 1)
		}
	}
	var outputs []float64
	predicted := r.Predict(c.Batches[0])
	for _, output := range c.Model.Outputs {
		outputs = append(outputs, predicted[output.To]...)
	}
	check("output", narrow(outputs), p.output)
	if c.Model.Training == nil {
		return
	}
	for name := range p.gradients {
		if !slices.ContainsFunc(c.Gradients(), func(v *ir.Variable) bool { return v.Like.Name == name }) {
			t.Errorf("%s has no gradient", name)
		}
	}
	for method, fused := range map[string]bool{"Update": false, "Step": true} {
		for _, step := range r.Steps(c.Batches[0], 1, fused) {
			check("loss", []float32{step.Loss}, p.loss)
			for v, got := range step.Gradients {
				check("gradient of "+v.Like.Name, got, p.gradients[v.Like.Name])
			}
			for name, want := range p.stepped {
				check(name+" after "+method, r.Tensor(c.variable(t, name)), want)
			}
		}
	}
}

func (c *testCase) variable(t *testing.T, name string) *ir.Variable {
	for v := range c.Values {
		if v.Name == name {
			return v
		}
	}
	t.Fatalf("%s has no %s", c.Model.Name, name)
	return nil
}

// TestEverySize gives a dense layer each count from 1 to 70 as its inputs, and as its units.
func TestEverySize(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for first := 1; first <= 70; first += 10 {
		source := fmt.Sprintf(`net SizesFrom%d {
	input x [%d]
	layers = []
	y = x
	for units in range(%[1]d, %[1]d + 11) {
		y = y |> dense(units) |> tanh
		layers = append(layers, y)
		loss mean(y ** 2)
	}
	output all = concat(layers)
}`, first, 71-first)
		cases = append(cases, newCase(compile(t, source), 1, 7, 1))
	}
	conform(t, cases)
}

func TestEveryBatch(t *testing.T) {
	t.Parallel()
	var batches []int
	for batch := 70; batch >= 0; batch-- {
		batches = append(batches, batch)
	}
	var cases []*testCase
	for _, source := range []string{
		"net Narrow { input x [768]; target t class(2); output y = dense(x, 2); loss cross_entropy(y, t) }",
		"net Deep { input x [5]; target t [17]; output y = x |> dense(33) |> tanh |> dense(17); loss mse(y, t) }",
		"net Image { input x [2, 3, 5]; target t [5]; output y = x |> conv(5, 2) |> batchnorm |> tanh |> global_avgpool; loss mse(y, t) }",
	} {
		cases = append(cases, newCase(compile(t, source), 1, batches...))
	}
	conform(t, cases)
}
