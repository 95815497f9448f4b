package onnx

import (
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

func TestCutting(t *testing.T) {
	lines := []string{
		"input x n,2", "input unneeded n,time", "input odd 2 COMPLEX64", "hidden = Relu x", "twice = Add hidden hidden",
		"a = Det twice", "y = Add a unneeded", "output y",
	}
	net := must(settle(build(lines...), "m.onnx", Options{Outputs: []string{"twice", "hidden"}}))
	given := append(floats("x", []int{1, 2}, -1, 2), floats("unneeded", []int{1, 1}, 5)...)
	compare(t, interpret(t, net, given), append(floats("twice", []int{1, 2}, 0, 4), floats("hidden", []int{1, 2}, 0, 2)...), 0)
	if len(net.Model.Inputs) != 1 {
		t.Errorf("only x is needed:\n%s", net.Source)
	}
	wantRefusal(t, build(lines...), "m.onnx", Options{Outputs: []string{"Hid"}}, `no such tensor; it has ["hidden"]`)
	wantRefusal(t, build(lines...), "m.onnx", Options{Outputs: []string{"a", "a"}}, "given twice")
}

// TestWhatIsUnneededIsNotRefused has a dead chain, an input of an unknown type, and a value that only the other branch reads.
func TestWhatIsUnneededIsNotRefused(t *testing.T) {
	model := build("input x 2", "input odd 2 COMPLEX64", "ints yes 1", "a = Det x", "b = Neg a", "c = Det x", "y = If yes", "output y")
	n := model.Graph.Node[3]
	for name, line := range map[string]string{"then_branch": "z = Neg x", "else_branch": "z = Neg c"} {
		n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: &name, G: build(line, "output z").Graph})
	}
	compare(t, interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{2}, 1, 2)), floats("y", []int{2}, -1, -2), 0)
}
