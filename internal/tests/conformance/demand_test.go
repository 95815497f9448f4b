package conformance

import (
	"fmt"
	"testing"
)

// TestOneRowIsRead checks nets whose last layers are computed for a single step.
func TestOneRowIsRead(t *testing.T) {
	t.Parallel()
	var cases []*testCase
	for i, body := range []string{
		"input x [5, 8]; output y = encoder(x, 2, 12)[2]",
		"input x [n <= 6, 8]; output y = encoder(x, 2, 12, causal: true, norm_first: true)[-1] |> dense(3)",
		"input x [n <= 6, 3]; h = dense(x, 4) |> tanh; output y = concat(relu(h)[0], exp(h)[-1], (x |> gru(2) |> sigmoid)[-1])",
		"input x [2, 7]; output y = (x |> conv(3, 3) |> relu |> conv(4, 1))[:, 1] + (x |> conv(5, 2))[4, :4]",
	} {
		cases = append(cases, newCase(compile(t, fmt.Sprintf("net Row%d { %s }", i, body)), *firstSeed, 1, 3))
	}
	conform(t, cases)
}
