package conformance

import (
	"slices"
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/plan"
)

func TestLongIntegersLeaveFloatsInVectorCode(t *testing.T) {
	model := compile(t, `net Mixed {
	input x [64, 32], ids [64] int64
	hidden = dense(x, 32) * reshape(ids % 3 == 0, 64, 1) + reshape(float(ids), 64, 1)
	output y = tanh(hidden)
	output count = int64(sum(y)) + 1
}`)
	isFloatWork := func(e plan.Expr) bool { return e.Type == ir.Float && e.Op != ir.Cast && e.Op != ir.Read }
	scalars := 0
	for _, stage := range passes.Compile(model, &plan.CPU, nil).One.Stages {
		for _, step := range plan.Steps(stage.Body) {
			if !step.Kernel.IsScalar() {
				continue
			}
			if scalars++; slices.ContainsFunc(step.Kernel.Exprs, isFloatWork) {
				t.Errorf("%s has floats in portable code", step.Label)
			}
		}
	}
	if scalars == 0 {
		t.Error("no kernel is scalar")
	}
}

func TestTopIndicesTakeLinearMemory(t *testing.T) {
	const length = 5000
	model := compile(t, "net Top { input x [5000]; output y = top_indices(x, 2000) }")
	for region, bytes := range passes.Compile(model, &plan.CPU, nil).One.Sizes {
		if bytes > 16*ir.Float.Size()*length {
			t.Errorf("region %d takes %d bytes", region, bytes)
		}
	}
}
