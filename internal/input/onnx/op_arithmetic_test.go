package onnx

import (
	"math"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

// TestFunctionsKeepTheirDigits runs generated code, since the interpreter's float64 would hide what float32 loses.
func TestFunctionsKeepTheirDigits(t *testing.T) {
	x := []float32{0, 1e-9, -3e-5, 0.3, -0.999999, 1, -1, 1.000001, 7, 89, 5000, -1e20, 3e38, float32(math.Inf(1))}
	functions := map[string]func(float64) float64{
		"Asin": math.Asin, "Acos": math.Acos, "Sinh": math.Sinh, "Cosh": math.Cosh, "Asinh": math.Asinh, "Acosh": math.Acosh, "Atanh": math.Atanh,
		"Mod": func(x float64) float64 { return math.Mod(x, float64(float32(0.1))) },
	}
	model := "input x 14; floats tenth 1 0.1; Mod = Mod x tenth fmod=1; output Mod"
	for name := range functions {
		if name != "Mod" {
			model += "; " + name + " = " + name + " x; output " + name
		}
	}
	for _, got := range execute(t, must(settle(lines(model), "m.onnx", Options{})), floats("x", []int{len(x)}, x...)) {
		for i, y := range elements(got) {
			want := float64(float32(functions[got.Name](float64(x[i]))))
			if isNear := math.Abs(y-want) <= 2e-6*math.Abs(want) && !math.IsInf(want, 0); y != want && !isNear && !(math.IsNaN(y) && math.IsNaN(want)) {
				t.Errorf("%s(%v) is %v, not %v", got.Name, x[i], y, want)
			}
		}
	}
}

// Before opset 13, Softmax works along all the axes from the given one.
func TestAFunctionHasItsOwnOpset(t *testing.T) {
	for opset, want := range map[int64]float32{11: 0.25, 18: 0.5} {
		model, body := lines("input x 1,2,2; y = F x; output y"), lines("b = Softmax a axis=1")
		model.OpsetImport, model.Graph.Node[0].Domain = nil, new("own")
		model.Functions = []*onnxpb.FunctionProto{{
			Name: new("F"), Domain: new("own"), Input: []string{"a"}, Output: []string{"b"}, Node: body.Graph.Node,
			OpsetImport: []*onnxpb.OperatorSetIdProto{{Version: &opset}},
		}}
		got := interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{1, 2, 2}, 3, 3, 3, 3))
		compare(t, got, floats("y", []int{1, 2, 2}, want, want, want, want), 0)
	}
}
