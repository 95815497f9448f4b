package elaborate_test

import (
	"slices"
	"testing"
)

func TestScan(t *testing.T) {
	const delay = "layer delay(x) { state last; y = last; update last = x; return y }"
	for body, want := range map[string][]float64{
		"scan v in x { state y; update y = y + v }":                                 {1, 3, 6},
		"scan v in x, w in [2, 3, 4] { state y = x[2]; update y = y * w - v }":      {5, 13, 49},
		"scan v in x { state a = 1, b = 1; y = a + b; update a = b; update b = y }": {2, 3, 5},
		"scan v in x { y = v |> delay |> delay }":                                   {0, 0, 1},
		"scan v in x { y = sum(x) }":                                                {6, 6, 6},
		"scan x in x { state s [2]; update s = concat(s[1], x) }; y = s[-1] + x[0]": {3, 4},
	} {
		n := build(t, 1, delay, "input x [3]\n"+body+"\noutput y")
		n.set("x", 1, 2, 3)
		near(t, body, n.output(), 0, want...)
	}
}

func TestCellOfOnesOwn(t *testing.T) {
	n := build(t, 2, "", `input x [n <= 9, 3]
		param first [4]
		scan v in x {
			state h = first
			gate = concat(v, h) |> dense(4) |> layernorm |> softmax
			looked = attend(reshape(h[:3], 1, 3), x, x)[0]
			update h = gate * h[::-1] + straight_through(dense(looked, 4), identity)
		}
		output y = h
		loss mean(y * y)`)
	if got, want := n.weightNames(), "first gate.0.weight gate.0.bias gate.1.weight gate.1.bias h.weight h.bias"; got != want {
		t.Errorf("the weights are %s, want %s", got, want)
	}
	n.setLengths(4)
	n.checkGradients()
}

func TestEachStepHasItsOwnDropout(t *testing.T) {
	n := build(t, 1, "", "input x; param w [2, 64] = 1; scan v in w { y = dropout(v) }; output y; loss sum(y)")
	masks := n.gradient("w")
	if slices.Equal(masks[:64], masks[64:]) || !slices.Contains(masks, 0) || !slices.Contains(masks, 2) {
		t.Errorf("the masks are %v", masks)
	}
}

func TestHiddenRowGivesZeros(t *testing.T) {
	n := build(t, 1, "", "input x [2, 1]; param w = 1; output y = attend(x, x * w, x * w, causal: true, padding: [1, 0]); loss sum(y)")
	n.set("x", 3, 4)
	near(t, "y", n.output(), 0, 0, 4)
	near(t, "w'", n.gradient("w"), 0, 4)
}
