package onnx

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// TestCausalMasks compares each import with that of the same model with an Abs of its shares, which hides the attention.
func TestCausalMasks(t *testing.T) {
	table := []string{"ints nine 1,9,9", "full = Expand unit nine", "table = Trilu full upper=0", "square = Concat n n axis=0"}
	corner := slices.Concat(table, []string{"ints origin 0,0", "ints last 1,2", "part = Slice table origin square last"})
	counts := []string{"j = Range zero n one", "i = Unsqueeze j one"}
	for name, c := range map[string]struct {
		masking  []string
		isCausal bool
	}{
		"a table that hides":    {append(corner, "later = Equal part none", "scores = Where later hidden raw"), true},
		"a table that shows":    {append(corner, "seen = Cast part to=9", "scores = Where seen raw hidden"), true},
		"a table of the past":   {append(corner, "seen = Cast part to=9", "scores = Where seen hidden raw"), false},
		"a product":             {append(counts, "later = Greater j i", "flag = Cast later to=1", "bias = Mul flag hidden", "scores = Add raw bias"), true},
		"its own step is later": {append(counts, "later = GreaterOrEqual j i", "scores = Where later hidden raw"), false},
	} {
		lines := slices.Concat([]string{
			"input x batch,seq,2", "ints zero 0", "ints one 1", "floats none 1 0", "floats unit 1 1", "floats hidden 1 -1e38",
			"n = Shape x start=1 end=2", "turned = Transpose x perm=0,2,1", "raw = MatMul x turned",
		}, c.masking, []string{"shares = Softmax scores axis=2"})
		attention := build(append(slices.Clip(lines), "y = MatMul shares x", "output y")...)
		spelt := build(append(slices.Clip(lines), "same = Abs shares", "y = MatMul same x", "output y")...)
		values := make([]float32, 10)
		for i := range values {
			values[i] = float32(math.Cos(float64(i * i)))
		}
		inputs := floats("x", []int{1, 5, 2}, values...)
		for _, o := range []Options{{Sample: inputs}, {Sample: inputs, Bounds: map[string]int{"seq": 9}}} {
			net := must(settle(attention, "m.onnx", o))
			if strings.Contains(string(net.Source), "causal: true") != c.isCausal {
				t.Errorf("%s, with the bounds %v, gives\n%s", name, o.Bounds, net.Source)
			}
			compare(t, interpret(t, net, inputs), interpret(t, must(settle(spelt, "m.onnx", o)), inputs), 1e-6)
		}
	}
}
