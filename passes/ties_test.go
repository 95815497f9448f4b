package passes_test

import (
	"testing"

	"github.com/netc/netc/passes"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/passes/plan"
)

// Narrow groups put positions across the lanes. Either side of a square would do, but only its rows are as the output has them.
func TestSquareLiesAlongItsRows(t *testing.T) {
	model, err := elaborate.Source("model.net", []byte(`net Grouped {
	input x [16, 28, 28]
	output y = x |> conv(16, 1) |> relu |> conv(16, 3, pad: 1, groups: 2, bias: false)
}`))
	if err != nil {
		t.Fatal(err)
	}
	steps := plan.Steps(passes.Compile(model, &plan.CPU, nil).One.Stages[1].Body)
	store := steps[len(steps)-1].Kernel
	for _, operand := range store.Operands {
		if operand.Strides[store.Vector] != 1 {
			t.Errorf("the result is transposed on its way out, with the strides %v", operand.Strides)
		}
	}
}
