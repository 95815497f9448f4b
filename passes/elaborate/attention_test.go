package elaborate_test

import "testing"

func TestAttendEqualsItsLongForm(t *testing.T) {
	const inputs = "input q [n <= 9, 12], k [n, 4], v [n, 4], b [6, 1, 1]\n"
	const repeat = `layer repeated(x) { return concat(x[:, :2], x[:, :2], x[:, :2], x[:, 2:], x[:, 2:], x[:, 2:], axis: 1) }`
	const band = "distance = step_numbers(shape(q)[0]) - positions(shape(q)[0]); band = where(distance < 3, 0, -inf)\n"
	for short, long := range map[string]string{
		"attend(q, k, v, 6)":                          "attend(q, repeated(k), repeated(v), 6)",
		"attend(q, k, v, 6, bias: b * k[:, 0])":       "attend(q, repeated(k), repeated(v), 6, bias: b * k[:, 0])",
		"attend(q, k, v, 6, causal: true, window: 3)": "attend(q, repeated(k), repeated(v), 6, causal: true, bias: band)",
	} {
		output := func(call string) []float64 {
			n := build(t, 2, repeat, inputs+band+"output y = "+call+" + sum(b)")
			n.setLengths(7)
			return n.output()
		}
		near(t, short, output(short), 1e-12, output(long)...)
	}
}
