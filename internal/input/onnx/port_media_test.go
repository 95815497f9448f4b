package onnx

import (
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

func TestMediaReachTheModelInItsOwnForm(t *testing.T) {
	image, audio := map[string]string{"x": ""}, map[string]string{"x": "rate: 8000"}
	for _, c := range []struct {
		input       string
		media       Media
		given, want []float32
		net, model  []int
	}{
		{"n,3,1,2", Media{Images: image, Mean: []float64{0, 0.5, 1}, Scale: []float64{0.5}}, []float32{0, 1, 0, 1, 0, 1}, []float32{0, 2, -1, 1, -2, 0}, []int{1, 3, 1, 2}, []int{1, 3, 1, 2}},
		{"1,2,1,3 UINT8", Media{Images: image, BGR: true}, []float32{1, 2, 3, 3.9, 5, 255}, []float32{5, 3, 1, 255, 4, 2}, []int{1, 3, 2, 1}, []int{1, 2, 1, 3}},
		{"1,2,2", Media{Images: image}, []float32{0, 1, 1, 0}, []float32{0, 1, 1, 0}, []int{1, 1, 2, 2}, []int{1, 2, 2}},
		{"1,3,2", Media{Audio: audio}, []float32{1, 2, 3, 4, 5, 6}, []float32{1, 4, 2, 5, 3, 6}, []int{1, 2, 3}, []int{1, 3, 2}},
		{"n,1,3 INT16", Media{Audio: audio}, []float32{-1, 0.5, 1}, []float32{-32768, 16384, 32767}, []int{1, 3}, []int{1, 1, 3}},
	} {
		t.Run(c.input, func(t *testing.T) {
			net := must(settle(build("input x "+c.input, "y = Cast x to=1", "output y"), "m.onnx", Options{Media: c.media}))
			compare(t, interpret(t, net, floats("x", c.net, c.given...)), floats("y", c.model, c.want...), 0)
		})
	}
	for want, media := range map[string]Media{
		"are not options":       {Images: map[string]string{"x": "crop: true) from (1"}},
		"has no option size":    {Images: map[string]string{"x": "size: 3"}},
		"of which there are 3":  {Images: image, Mean: []float64{0, 1}},
		"at most one of channe": {Audio: audio},
		"has no such input":     {Images: map[string]string{"z": ""}},
	} {
		wantRefusal(t, build("input x 1,3,4,4", "y = Relu x", "output y"), "m.onnx", Options{Media: media}, want)
	}
}

func TestABranchOnValues(t *testing.T) {
	model := func(otherwise string) *onnxpb.ModelProto {
		m := build("input x 2", "floats zero 1 0", "s = ReduceSum x", "c = Greater s zero", "y = If c", "output y")
		n := m.Graph.Node[2]
		for name, line := range map[string]string{"then_branch": "z = Neg x", "else_branch": otherwise} {
			n.Attribute = append(n.Attribute, &onnxpb.AttributeProto{Name: &name, G: build(line, "output z").Graph})
		}
		return m
	}
	net := must(settle(model("z = Add x x"), "m.onnx", Options{}))
	compare(t, interpret(t, net, floats("x", []int{2}, 1, 2)), floats("y", []int{2}, -1, -2), 0)
	compare(t, interpret(t, net, floats("x", []int{2}, 1, -2)), floats("y", []int{2}, 2, -4), 0)
	wantRefusal(t, model("z = Concat x x axis=0"), "m.onnx", Options{}, "different shapes")
}
