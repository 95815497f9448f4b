package conformance

import "testing"

// TestColdRows is planned for a batch that overflows the cache, so that products fetch the rows of their results
// while they sum, and an update follows its gradient.
func TestColdRows(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Cold {
		input x [7, 256]
		target t [7, 256]
		output y = x + dense(x, 256) |> tanh
		loss mse(y, t)
		train sgd(rate: 0.1), batch: 1024
	}`)
	conform(t, []*testCase{newCase(model, *firstSeed, 3)})
}
