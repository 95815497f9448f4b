package passes_test

import (
	"slices"
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

func TestWhatIsPreparedMaySkipZeros(t *testing.T) {
	model, err := elaborate.Source("model.net", []byte(`net Fixed {
	input x [128]
	param seed [128]
	output y = x + (seed |> dense(128) |> relu |> dense(128))
}`))
	if err != nil {
		t.Fatal(err)
	}
	one := passes.Compile(model, &plan.CPU, nil).One
	prepare := one.Stages[0].Body
	if !slices.ContainsFunc(plan.Steps(prepare), func(s *plan.Step) bool { return s.Scan > 0 }) {
		t.Fatalf("nothing that is prepared looks for zeros:\n%s", one)
	}
	if fills := plan.Pack([]*plan.Program{one}).Portions[one].Fills; len(fills) != 1 || len(fills[0].Body) != len(prepare) {
		t.Errorf("the fills %v are not the whole first stage", fills)
	}
}

func TestProgramsPackACommonWeightOnce(t *testing.T) {
	model, err := elaborate.Source("model.net", []byte(`net Heads {
	input x [256]
	target t [128]
	shared = x |> dense(256) |> relu
	output y = dense(shared, 64)
	loss mse(dense(shared, 128), t)
}`))
	if err != nil {
		t.Fatal(err)
	}
	plans := passes.Compile(model, &plan.CPU, nil)
	programs := []*plan.Program{plans.One, plans.Batch, plans.Loss}
	packings, total := plan.Pack(programs), 0
	for _, size := range packings.Sizes {
		total += size
	}
	if weights := 4 * 256 * (256 + 64 + 128); total < weights || total > weights*21/20 {
		t.Errorf("%d bytes of weights pack to %v", weights, packings.Sizes)
	}
	for _, p := range programs {
		if fills := packings.Portions[p].Fills; len(fills) != 2 || fills[0].Packing != 0 {
			t.Errorf("a program fills %v, and not the common packing and that of its own head", fills)
		}
	}
}
