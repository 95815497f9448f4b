package onnx

import (
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

// annotated returns a model that looks k up in a table of two rows, with metadata given as keys and values.
func annotated(metadata ...string) *onnxpb.ModelProto {
	model := build("input x batch,2", "input k batch INT64", "floats w 2,2 1,2,3,4",
		"e = Gather w k", "y = Add x e", "best = ArgMax y axis=1", "output best")
	for i := 0; i < len(metadata); i += 2 {
		model.MetadataProps = append(model.MetadataProps, &onnxpb.StringStringEntryProto{Key: &metadata[i], Value: &metadata[i+1]})
	}
	return model
}

func TestBadMetadataIsRefused(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"netc.classes.k", `["a", "b", "c"]`, "the graph takes 2"},
		{"netc.classes.k", `["a", "a"]`, "netc.classes.k"},
		{"netc.classes.k", `["a", "b\n"]`, "netc.classes.k"},
		{"netc.classes.k", `[]`, "netc.classes.k"},
		{"netc.classes.k", `a, b`, "netc.classes.k"},
		{"netc.classes.x", `["a", "b"]`, "netc.classes.x"},
		{"netc.count.k", "-1", "netc.count.k"},
		{"netc.image.x", "image(); output z = x", "netc.image.x"},
		{"netc.image.x", "image(crop: true, range: [0, 1])", "an image has the shape"},
		{"netc.from.x", "a\nb", "netc.from.x"},
	} {
		wantRefusal(t, annotated(c.key, c.value), "m.onnx", Options{}, c.want)
	}
}

func TestMetadataDoesNotClampAnOutput(t *testing.T) {
	net := must(settle(annotated("netc.count.best", "1", "netc.classes.best", `["only"]`), "m.onnx", Options{}))
	if best := net.Model.Outputs[0].To; best.Classes != 2 || best.Names != nil {
		t.Errorf("best has %d classes, named %q", best.Classes, best.Names)
	}
}

func TestReplacedNaNMayBeMissing(t *testing.T) {
	model := build("input x batch,2", "input z batch,2", "floats w 2 1,2", "gap = IsNaN x", "filled = Where gap w x", "y = Add filled z", "output y")
	for _, v := range must(settle(model, "m.onnx", Options{})).Model.Inputs {
		if v.MayBeMissing != (v.Name == "x") {
			t.Errorf("%s may be missing: %t", v.Name, v.MayBeMissing)
		}
	}
}
