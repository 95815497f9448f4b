package passes_test

import (
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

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
