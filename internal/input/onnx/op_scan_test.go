package onnx

import (
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

// withBody gives a model's last node a body.
func withBody(model *onnxpb.ModelProto, lines ...string) *onnxpb.ModelProto {
	n := model.Graph.Node[len(model.Graph.Node)-1]
	n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: new("body"), G: build(lines...).Graph})
	return model
}

// TestScan walks backwards along a run-time length behind the batch, with two states that change places.
func TestScan(t *testing.T) {
	model := withBody(build("input x n,time", "input s n", "floats k 1 10", "r = Neg s",
		"a,b,y,ks = Scan s r x num_scan_inputs=1 scan_input_axes=1, scan_input_directions=1, scan_output_axes=1,0",
		"output a", "output b", "output y", "output ks"),
		"input p n", "input q n", "input v n", "sum = Add q v", "output sum", "output p", "output q", "output k")
	net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"time": 9}}))
	got := interpret(t, net, append(floats("x", []int{2, 3}, 1, 2, 3, 10, 20, 30), floats("s", []int{2}, 100, 0)...))
	compare(t, got[:1], floats("a", []int{2}, -96, 40), 0)
	compare(t, got[1:2], floats("b", []int{2}, 102, 20), 0)
	compare(t, got[2:3], floats("y", []int{2, 3}, -100, 100, -97, 0, 0, 30), 0)
	compare(t, got[3:], floats("ks", []int{3, 1}, 10, 10, 10), 0)
}

func TestScanKeepsIntegersExact(t *testing.T) {
	model := withBody(build("input x 3,1 INT64", "ints s 0", "y = Scan s x num_scan_inputs=1", "output y"),
		"input total 1 INT64", "input v 1 INT64", "next = Add total v", "output next")
	x := integers("x", int64Kind, 1<<60, 1, 2)
	x.Shape = []int{3, 1}
	compare(t, interpret(t, must(settle(model, "m.onnx", Options{})), tensors{x}), tensors{integers("y", int64Kind, 1<<60+3)}, 0)
}

func TestUnrolledStepsShareTheirWeights(t *testing.T) {
	net := must(settle(build("input x n,2", "floats w 2,2 1,2,3,4", "floats b 2 10,20",
		"p = Gemm x w b", "h = Relu p", "y = Gemm h w b", "output y"), "m.onnx", Options{}))
	if len(net.Model.Weights) != 2 || strings.Count(string(net.Source), "param ") != 2 {
		t.Errorf("there should be one weight and one bias:\n%s", net.Source)
	}
	compare(t, interpret(t, net, floats("x", []int{1, 2}, 1, 0)), floats("y", []int{1, 2}, 87, 130), 0)
}
