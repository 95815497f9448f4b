package conformance

import (
	"fmt"
	"testing"
)

// TestConcats has slices and upsampled tensors in each position, a depthwise layer in panels, and constant factors on the way to weights.
func TestConcats(t *testing.T) {
	t.Parallel()
	const inputs = "input x [6, 4, 6]; input z [5, 2, 3]; h = conv(x, 9, 1)"
	var cases []*testCase
	for i, body := range []string{
		"a = concat(x, h[:2], h[2:7], h[7:]); b = concat(h[4:], h[:4]); c = concat(h[:4], h[:4], h[4:5]); output y = concat(tanh(a), b * c) |> conv(4, 1)",
		"a = concat(upsample(z, 2), h) |> conv(7, 1); b = concat(tanh(a), upsample(tanh(z), 2)) |> conv(3, 1); output y = b * 2",
		"a = concat(h, x) |> conv(270, 1) |> depthwise_conv(3, pad: 1); output y = tanh(a) |> conv(2, 1)",
		"a = tanh(h) / 6 * -5 + 1 |> conv(4, 3, pad: 1); output y = tanh(a) * 0 - 2 |> conv(4, 3, pad: 1)",
	} {
		cases = append(cases, newCase(compile(t, fmt.Sprintf("net Concat%d { %s; %s }", i, inputs, body)), *firstSeed, 1, 3))
	}
	conform(t, cases)
}
