package conformance

import (
	"strings"
	"testing"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/ir"
)

const selecting = `net Selecting {
	input x [3, 9], boxes [9, 4], steps [n <= 6, 5]
	target t
	kept = compress(boxes, x[0] > 0.5) |> dense(2)
	output kept
	output columns = compress(steps, steps[0] > 0, axis: 1)
	output places = argwhere(steps > 1)
	output nothing = compress(steps, steps[:, 0] > 100)
	output best = nms(boxes, x, overlap: 0.1, threshold: -0.5, most: 4)
	output order = ranked(int64(2 * x), 9)
	output latest = ranked(transpose(steps), 3)
	scan step in steps {
		state total [5]
		update total = step + float(ranked(total, 5))
	}
	output total
	output summary = concat(sum(kept), shape(kept)[0], float(argmax(kept, axis: 0)), flatten(matmul(transpose(kept), kept)))
	loss mse(sum(tanh(kept)), t)
	train sgd(rate: 0.1)
}`

func TestSelection(t *testing.T) {
	t.Parallel()
	conform(t, []*testCase{newCase(compile(t, selecting), 1, 7, 1)})
}

// TestSelectionMeaning pins the interpreter, which the generated code is compared with.
func TestSelectionMeaning(t *testing.T) {
	const boxes = "[[0, 0, 2, 2], [2, 2, 0, 1], [5, 5, 6, 6], [0, 0, 2, 0.5]]"
	for formula, want := range map[string][]float64{
		"nonzero(x)":                                      {0, 2, 3},
		"argwhere(reshape(x, 2, 2))":                      {0, 0, 1, 0, 1, 1},
		"compress(x, x < 0)":                              {-1},
		"compress(x, x > 9)":                              {},
		"leading(compress(x, x), 2)":                      {2, -1},
		"leading(compress(x, x > 2), 2)":                  {4},
		"mean(compress(x, x > 0))":                        {3},
		"amax(compress(x, x < 0))":                        {-1},
		"softmax(0 * compress(x, x > 0))":                 {0.5, 0.5},
		"corners(x)":                                      {2.5, -2, 1.5, 2},
		"ranked(abs(x - 1), 4)":                           {3, 2, 0, 1},
		"nms(" + boxes + ", x, overlap: 0.4)":             {3, 0, 2},
		"nms(" + boxes + ", x, overlap: 0.5)":             {3, 0, 1, 2},
		"nms(" + boxes + ", x, 0.2, threshold: -1)":       {3, 1},
		"nms(" + boxes + ", [[1], [-1]] * x, most: 1)":    {0, 3, 1, 2},
		"nms(compress(" + boxes + ", x), compress(x, x))": {2, 0, 1},
	} {
		model := compile(t, "net N { input x [4]; output y = "+formula+" }")
		values := map[*ir.Variable][]float64{model.Inputs[0]: {2, 0, -1, 4}}
		model.Lengths.Derive(values, 0)
		got := ir.NewInterpreter(1, values).Value(model.Outputs[0].Value)
		checker{t, formula}.close("y", narrow(got), want, 0, 1)
	}
}

func TestGPURefusesFoundSizes(t *testing.T) {
	if _, err := gpu.Compile(compile(t, selecting), gpu.Float32, nil); err == nil || !strings.Contains(err.Error(), "size depends on values") {
		t.Errorf("got %v", err)
	}
}

func TestGPURanksByPairs(t *testing.T) {
	t.Parallel()
	conformOnGPU(t, []*testCase{newCase(compile(t, "net Top { input x [2, 19]; output y = ranked(floor(x), 7) }"), 1, 3)})
}
