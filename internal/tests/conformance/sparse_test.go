package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestSkippingZeros has each way in which the rows of a sparse product can lie, with remainders along every axis.
func TestSkippingZeros(t *testing.T) {
	t.Parallel()
	const sparseBatch = plan.LeastSparseRows + 3
	var cases []*testCase
	for i, net := range []struct {
		body  string
		batch int
	}{
		{"input x [161]; target t [70]; output y = relu(x) |> dense(70); loss mean(sqrt(y - stop_gradient(y) + t)); train sgd(rate: 0.01), batch: 128", plan.MostSparseRows + 11},
		{"input x [170]; target t [70]; output y = dense(x, 70) |> relu; loss mse(y, t); train sgd(rate: 0.01), batch: 128", 45},
		{"input x [1, 21, 5]; output y = x |> conv(66, 1) |> relu |> conv(64, 1) |> conv(64, 3, pad: 1, groups: 64)", 2},
		{"input x [1, 3, 35]; output y = x |> conv(64, 1) |> relu |> conv(64, 2, stride: 2)", 2},
		{"input x [n <= 40, 64]; output y = relu(x) |> dense(64) |> tanh", 2},
		{"input x [1600]; output y = relu(x) |> dense(64)", sparseBatch}, // too long for one call
	} {
		model := compile(t, fmt.Sprintf("net Sparse%d { %s }", i, net.body))
		plans := passes.Compile(model, &plan.CPU, nil)
		if !slices.ContainsFunc(plans.All(), isSparse) {
			t.Errorf("no product is sparse: %s", net.body)
		}
		cases = append(cases, newCaseOf(model, func(_, bound int) int { return bound - 1 }, *firstSeed, net.batch))
	}
	run(t, cases, func(t *testing.T, i int, runners []*verify.Runner) {
		cases[i].check(t, runners)
		for _, r := range runners {
			cases[i].checkEitherWay(t, r)
			if i == 0 {
				cases[i].checkInfiniteGradient(t, r)
			}
		}
	})
}

func isSparse(p *plan.Program) bool {
	return slices.ContainsFunc(plan.Steps(p.Stages[len(p.Stages)-1].Body), func(s *plan.Step) bool { return s.Kernel != nil && s.Kernel.Sparsity != plan.Dense })
}

// checkEitherWay gives the first example no zeros and then nothing else. That decides how the others are summed, but not their sums.
func (c *testCase) checkEitherWay(t *testing.T, r *verify.Runner) {
	x, y := c.Model.Inputs[0], c.Model.Outputs[0].To
	drawn := c.Values[x]
	defer func() { c.Values[x] = drawn }()
	others := func(first float64) []float64 {
		size := c.Shape(x).Len()
		c.Values[x] = append(slices.Repeat([]float64{first}, size), drawn[size:]...)
		return r.Predict(c.Batches[0])[y][c.Shape(y).Len():]
	}
	if !slices.Equal(others(1), others(-1)) {
		t.Errorf("%s: the first example's zeros change the results of the others\n%s", r.Target, c.Model.Doc)
	}
}

// checkInfiniteGradient has an infinite gradient meet the zeros of an example.
func (c *testCase) checkInfiniteGradient(t *testing.T, r *verify.Runner) {
	x, target := c.Model.Inputs[0], c.Model.Targets[0]
	drawn := c.Values[target][0]
	defer func() { c.Values[target][0] = drawn }()
	c.Values[target][0] = 0 // where the root is infinitely steep
	for _, step := range r.Steps(c.Batches[0], 1, false) {
		for v, gradient := range step.Gradients {
			for k := 0; len(v.Shape) == 2 && k < c.Shape(x).Len(); k++ {
				if isNaN := math.IsNaN(float64(gradient[k])); isNaN != (c.Values[x][k] <= 0) {
					t.Fatalf("%s: the gradient of the weight for an input of %v is %v", r.Target, c.Values[x][k], gradient[k])
				}
			}
		}
	}
}
