package conformance

import (
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

// TestColdWeightsOfSequences has too many weights for the cache. However short a sequence is, its one call of each
// panel must bring in the next.
func TestColdWeightsOfSequences(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Cold {
	input x [n <= 100, 384]
	output y = x |> dense(704)
}`)
	fetched := false
	for _, step := range plan.Steps(passes.Compile(model, &plan.CPU, nil).One.Stages[1].Body) {
		for _, operand := range step.Kernel.Operands {
			if operand.Prefetch.Extent == 0 {
				continue
			}
			fetched = true
			rows := step.Kernel.Axes[0]
			if got, want := operand.Prefetch.Extent*rows.Span()/rows.Size, 384*704-1; got < want {
				t.Errorf("a block of rows prefetches %d weights, want %d", got, want)
			}
		}
	}
	if !fetched {
		t.Error("nothing is prefetched")
	}
	conform(t, []*testCase{newCaseOf(model, func(_, _ int) int { return 7 }, 1, 1)})
}
