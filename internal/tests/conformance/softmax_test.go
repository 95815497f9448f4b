package conformance

import (
	"math"
	"testing"
)

// TestGuardedSoftmax checks PyTorch's guard, which the compiler moves, on each kind of row that it catches.
func TestGuardedSoftmax(t *testing.T) {
	t.Parallel()
	const keys = 20
	c := newCase(compile(t, `net Guarded {
		input x [5, 20]
		shares = softmax(x)
		output y = where(is_missing(shares), 0, shares) |> dense(3)
	}`), *firstSeed, 1)
	x := c.Values[c.Model.Inputs[0]]
	for key := range keys {
		x[key] = math.Inf(-1)
	}
	for row, odd := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		x[(row+1)*keys+row] = odd
	}
	conform(t, []*testCase{c})
}
