package onnx

import (
	"slices"
	"testing"
)

func TestSortedBatches(t *testing.T) {
	sorting := []string{"input x n,2", "input keys n", "count = Shape keys", "top,order = TopK keys count", "sorted = Gather x order"}
	restoring := []string{"_,back = TopK order count largest=0", "y = Gather z back", "output y"}
	net := must(settle(build(slices.Concat(sorting, []string{"ints one 1", "k = Unsqueeze top one", "z = Add sorted k"}, restoring)...), "m.onnx", Options{}))
	got := interpret(t, net, append(floats("x", []int{2, 2}, 1, 2, 3, 4), floats("keys", []int{2}, 10, 20)...))
	compare(t, got, floats("y", []int{2, 2}, 11, 12, 23, 24), 0)

	for _, lines := range [][]string{{"output sorted"}, {"output order"}, append([]string{"z = Add sorted x"}, restoring...), append([]string{"z = Neg x"}, restoring...)} {
		wantRefusal(t, build(slices.Concat(sorting, lines)...), "m.onnx", Options{}, string(strayOrder))
	}
}
