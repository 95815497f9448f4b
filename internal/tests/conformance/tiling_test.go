package conformance

import (
	"slices"
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestLoopsOverRows has tensors so large that runs of steps take them a block at a time, with a short block at each end.
func TestLoopsOverRows(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, source := range []string{
		`net Tiles {
			input x [16, 85, 91]
			target t [16, 85, 91]
			h = conv(x, 16, 1)
			output y = (h + conv(h, 16, 3, pad: 1)) |> tanh
			loss mse(y, t)
			train sgd(rate: 0.1), batch: 2
		}`,
		`net Bottleneck {
			input x [4, 61, 59]
			target t [5, 61, 59]
			output y = x |> conv(80, 1) |> silu |> depthwise_conv(3, pad: 1) |> silu |> conv(5, 1)
			loss mse(y, t)
			train sgd(rate: 0.1), batch: 2
		}`,
		`net Scores {
			input x [n <= 300, 12]
			target t [n, 12]
			output y = attention(x, 3, causal: true)
			loss mse(y, t)
			train sgd(rate: 0.1), batch: 2
		}`,
	} {
		model := compile(t, source)
		plans := passes.Compile(model, &plan.CPU, nil)
		if !loopsOverRows(plans.One) || !loopsOverRows(plans.Step) {
			t.Errorf("%s has no loop over rows", model.Name)
		}
		cases = append(cases, newCase(model, uint64(i), 2, 1))
	}
	conform(t, cases)
}

func loopsOverRows(p *plan.Program) bool {
	return slices.ContainsFunc(p.Stages, func(stage plan.Stage) bool {
		return slices.ContainsFunc(plan.Steps(stage.Body), func(step *plan.Step) bool { return step.In != nil && !step.In.IsOverBatch() })
	})
}

// TestPackedValues has so many keys and queries that each head's values are copied together.
func TestPackedValues(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, source := range []string{
		`net Cross {
			input q [130, 128]
			input m [n <= 1030, 8]
			output y = attend(q, dense(m, 128), dense(m, 128), 2)
			loss mse(y, q)
			train sgd(rate: 0.1), batch: 2
		}`,
		`net Causal {
			input x [1030, 8]
			h = dense(x, 128)
			output y = attend(h, h, h, 2, causal: true)
		}`,
	} {
		cases = append(cases, newCase(compile(t, source), uint64(i), 2, 1))
	}
	conform(t, cases)
}
