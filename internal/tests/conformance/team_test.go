package conformance

import (
	"slices"
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestTeams has up to sixteen threads take one example through a net together.
func TestTeams(t *testing.T) {
	t.Parallel()
	newWorkspace(t).test("team", "testdata/team/model.net")
}

// TestThreadsPartExamples trains recurrences that threads take by examples, and a layer with fewer panels than there are threads.
func TestThreadsPartExamples(t *testing.T) {
	t.Setenv("GOMAXPROCS", "16")
	model := compile(t, `net Parted {
		input x [6, 5]
		target t [130]
		output y = (x |> lstm(24) |> dropout(0.1) |> gru(40, bidirectional: true))[-1] |> dense(130)
		loss mse(y, t)
		train sgd(rate: 0.1), batch: 37
	}`)
	for _, stage := range passes.Compile(model, &plan.CPU, nil).Step.Stages[1:] {
		if !slices.ContainsFunc(plan.Steps(stage.Body), func(s *plan.Step) bool { return s.In != nil && s.In.ByExamples }) {
			t.Errorf("no recurrence of the stage %s goes by examples", stage.Name)
		}
	}
	conform(t, []*testCase{newCase(model, 1, 37, 9)})
}
