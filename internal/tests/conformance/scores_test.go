package conformance

import (
	"cmp"
	"slices"
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestBands has blocks of queries that leave out keys, with a short block at the end, forwards and backwards.
func TestBands(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, source := range []string{
		`net Fixed {
			input x [133, 6]
			target t [133, 12]
			param slope [3, 1, 133]
			output y = attend(dense(x, 12), dense(x, 4), dense(x, 4), 3, causal: true, dropout: 0.2, bias: slope)
			loss mse(y, t)
			train sgd(rate: 0.1), batch: 2
		}`,
		`net Window {
			input x [n <= 400, 6]
			target t [n, 64]
			keys = dense(x, 32)
			output y = attend(dense(x, 64), keys, keys, 4, causal: true, window: 21, padding: x[:, 0] > 1, stream: true)
			loss mse(y, t)
			train sgd(rate: 0.1), batch: 2
		}`,
		`net Step {
			input x [1, 16]
			output y = attend(x, x[:, :8], x[:, 8:], 4, causal: true, window: 3, stream: 40)
		}`,
		`net FewKeys {
			input x [150, 4], memory [m <= 40, 4]
			output y = attend(x, memory, memory, causal: true, window: 30)
		}`,
	} {
		model := compile(t, source)
		plans := passes.Compile(model, &plan.CPU, nil)
		for _, p := range []*plan.Program{cmp.Or(plans.Stream, plans.One), plans.Step} {
			if p != nil && slices.ContainsFunc(p.Stages[1:], lacksBand) {
				t.Errorf("%s has a stage without a band", model.Name)
			}
		}
		examples := 2
		if model.Lengths != nil && !model.Inputs[0].Shape.Varies() && plans.Stream != nil {
			examples = 22 // the pieces of its stream, which pass the first vector of keys
		}
		cases = append(cases, newCaseOf(model, func(_, bound int) int { return min(bound-3, 139) }, uint64(i), examples))
	}
	conform(t, cases)
}

func lacksBand(stage plan.Stage) bool {
	return !slices.ContainsFunc(plan.Steps(stage.Body), func(step *plan.Step) bool { return step.In != nil && step.In.Band != nil })
}

// TestConvoys checks batches of mixed lengths that share their products.
func TestConvoys(t *testing.T) {
	t.Parallel()
	newWorkspace(t).test("convoy", "testdata/convoy/model.net")
}
