package verify

import (
	"math"
	"testing"

	"github.com/netc/netc/internal/conformance/driver"
	"github.com/netc/netc/internal/weights"
	"github.com/netc/netc/passes/elaborate"
)

// TestWrongAnswersFail stands in for a faulty target by spoiling one element of the right answer.
func TestWrongAnswersFail(t *testing.T) {
	model, err := elaborate.Source("model.net", []byte("net N { input x [4]; output y = x |> dense(8) |> relu |> dense(2) }"))
	if err != nil {
		t.Fatal(err)
	}
	starts, _ := weights.Values(nil, model)
	trial := newTrial(model, Options{Weights: starts, AreUntrained: true})
	p := trial.predictionProbe("PredictBatch", batch)
	for _, change := range []float64{0, 1e-3, math.NaN(), math.Inf(1)} {
		outputs := convert[float32](p.want(nil)[0])
		outputs[3] += float32(change)
		if report := trial.judge(p, []driver.Result{{Outputs: outputs}}); report.Passed() != (change == 0) {
			t.Errorf("a change of %v gives\n%s", change, report)
		}
	}
}
