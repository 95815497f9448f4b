package onnx

import (
	"fmt"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

func TestAConstantMayHoldNaNThoughWeightsMayNot(t *testing.T) {
	x := floats("x", []int{1, 3}, -1, -1, 1)
	model := build("input x n,3", "floats zero 1 0", "floats fill 3 NaN,7,NaN", "m = Greater x zero", "y = Where m x fill", "output y")
	net := must(settle(model, "m.onnx", Options{Sample: x}))
	for _, stored := range must(safetensors.Parse(net.Weights)).Tensors {
		if err := stored.CheckValues(safetensors.NotNaN); err != nil {
			t.Error(err)
		}
	}
	if got := fmt.Sprint(elements(interpret(t, net, x)[0])); got != "[NaN 7 1]" {
		t.Errorf("got %s from\n%s", got, net.Source)
	}
}
