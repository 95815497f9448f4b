package conformance

import "testing"

func TestLongBounds(t *testing.T) {
	t.Parallel()
	newWorkspace(t).unguarded().test("long", "testdata/long/model.net")
}

// TestPlansForShorterLengths checks the lengths on either side of where one plan takes over from another.
func TestPlansForShorterLengths(t *testing.T) {
	t.Parallel()
	model := compile(t, `net Shorter {
	input x [3, n <= 1024]
	target t [n, 4]
	output y = x |> conv(4, 3, pad: 1) |> transpose |> attention(2, causal: true)
	loss mse(y, t)
	train sgd(rate: 0.1)
}`)
	var cases []*testCase
	for _, length := range []int{64, 65} {
		cases = append(cases, newCaseOf(model, func(_, _ int) int { return length }, 1, 2, 1))
	}
	conform(t, cases)
}
