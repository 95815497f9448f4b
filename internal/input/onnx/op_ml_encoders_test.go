package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/netc/netc/runtime/safetensors"
)

func column(name string, values ...int64) safetensors.Tensor {
	t := integers(name, safetensors.I32, values...)
	t.Shape = append(t.Shape, 1)
	return t
}

// TestStringsBecomeClasses joins two columns and takes them apart again, as scikit-learn's exporter does.
func TestStringsBecomeClasses(t *testing.T) {
	model := build("input colour n,1 STRING", "input size n,1 STRING", "ints first 0", "ints second 1",
		"both = Concat colour size axis=1", "c = Gather both first axis=1", "s = Gather both second axis=1",
		"hot = ai.onnx.ml.OneHotEncoder c zeros=0", "fit = ai.onnx.ml.LabelEncoder s default_string=loose", "output hot", "output fit")
	attributes{strings: map[string][]string{"cats_strings": {"red", `"dark" {blue}`}}}.addTo(model.Graph.Node[3])
	attributes{strings: map[string][]string{"keys_strings": {"", "S", "M"}, "values_strings": {"loose", "tight", "tight"}}}.addTo(model.Graph.Node[4])
	net := must(settle(model, "m.onnx", Options{}))
	for i, want := range [][]string{{"red", `"dark" {blue}`}, {"missing", "S", "M", "(other)"}} {
		if got := net.Model.Inputs[i].Names; !slices.Equal(got, want) {
			t.Errorf("input %d has the classes %q, not %q", i, got, want)
		}
	}
	got := interpret(t, net, tensors{column("colour", 1, 0, 0, 1), column("size", 0, 1, 2, 3)})
	compare(t, got[:1], floats("hot", []int{4, 1, 2}, 0, 1, 1, 0, 1, 0, 0, 1), 0)
	if names := net.Model.Outputs[1].To.Names; !slices.Equal(names, []string{"loose", "tight"}) || !slices.Equal(integersOf(got[1]), []int64{0, 1, 1, 0}) {
		t.Errorf("fit is %v of %q", integersOf(got[1]), names)
	}
}

func TestEncodersOfNumbers(t *testing.T) {
	model := build("input x 4", "coded = ai.onnx.ml.LabelEncoder x values_int64s=10,20,30", "hot = ai.onnx.ml.OneHotEncoder coded cats_int64s=30,10",
		"strict = ai.onnx.ml.OneHotEncoder coded cats_int64s=-1,20 zeros=0", "filled = ai.onnx.ml.Imputer coded replaced_value_int64=-1 imputed_value_int64s=7,",
		"output filled", "output hot", "output strict")
	attributes{floats: map[string][]float32{"keys_floats": {0.5, nan, 0}}}.addTo(model.Graph.Node[0])
	compare(t, interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{4}, nan, 0, 0.5, 3)), slices.Concat(
		tensors{integers("filled", int64Kind, 20, 30, 10, 7)},
		floats("hot", []int{4, 2}, 0, 0, 1, 0, 0, 1, 0, 0), floats("strict", []int{4, 2}, 0, 1, nan, nan, nan, nan, 1, 0)), 0)
}

func TestPostTransforms(t *testing.T) {
	for transform, want := range map[string][]float32{"SOFTMAX_ZERO": {0.40131234, 0, 0.59868766}, "PROBIT": {0, float32(math.Inf(-1)), 1.2816}} {
		model := build("input x 1,1", "y = ai.onnx.ml.LinearRegressor x post_transform="+transform, "output y")
		attributes{floats: map[string][]float32{"coefficients": {0.5, 0, 0.9}}}.addTo(model.Graph.Node[0])
		compare(t, interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{1, 1}, 1)), floats("y", []int{1, 3}, want...), 1e-3)
	}
}
