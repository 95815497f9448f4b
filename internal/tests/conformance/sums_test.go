package conformance

import (
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/verify"
)

const longSumTolerance = 3e-6 // a sum in one level is off by 2e-5 or more

// TestLongSums adds equal terms, which all round the same way, along rows that merge, rows that do not, and a run-time length.
func TestLongSums(t *testing.T) {
	t.Parallel()
	c := longSums(t)
	run(t, []*testCase{c}, func(t *testing.T, _ int, runners []*verify.Runner) {
		for _, r := range runners {
			got := r.Predict(1)
			for _, output := range c.Model.Outputs {
				checker{t, r.Target}.close(output.To.Name, narrow(got[output.To]), c.Interpreter(1).Value(output.Value), longSumTolerance, 0)
			}
		}
	})
}

func longSums(t *testing.T) *testCase {
	c := newCase(compile(t, `net Sums {
	input x [101, 97, 19]
	input row [n <= 20000]
	output whole = sum(x, [0, 1])
	output cropped = sum(x[:, 1:], [0, 1])
	output ragged = sum(row)
}`), 1, 1)
	c.DrawLengths(func(_, bound int) int { return bound - 3 })
	for _, v := range c.Model.Inputs {
		c.Values[v] = slices.Repeat([]float64{float64(float32(0.1))}, c.Shape(v).Len())
	}
	return c
}
