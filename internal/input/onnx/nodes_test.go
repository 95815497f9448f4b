package onnx

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/runtime/safetensors"
)

var (
	nodeTests = flag.String("nodes", "/usr/share/libonnx-testdata/data/node", "the folder of ONNX's node tests")
	compiled  = flag.Int("compiled", 0, "run the models, and one in `N` of the node tests, through generated code")
)

// TestNodes runs ONNX's own cases. Each must match or be refused.
func TestNodes(t *testing.T) {
	models, _ := filepath.Glob(filepath.Join(*nodeTests, "*", "model.onnx"))
	if models == nil {
		t.Skip("install libonnx-testdata, or give -nodes")
	}
	var ran, matched, inScope, matchedInScope int
	for i, path := range models {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			model, err := parseModel(must(os.ReadFile(path)))
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(path, "qlinearmatmul") && strings.Contains(path, "_int8_") {
				t.Skip("it expects a result to wrap round, which the specification and ONNX Runtime saturate")
			}
			if strings.Contains(path, "bernoulli") {
				t.Skip("it expects the random numbers of NumPy")
			}
			if strings.Contains(path, "label_encoder") {
				t.Skip("its input is strings, which no tensor file holds")
			}
			dir := filepath.Join(filepath.Dir(path), "test_data_set_0")
			inputs, want := readCase(dir, "input", model.GetGraph().GetInput()), readCase(dir, "output", model.GetGraph().GetOutput())
			counts := isInScope(model)
			if ran++; counts {
				inScope++
			}
			net, err := File(path, Options{Sample: inputs})
			if err == nil {
				_, err = net.FromFile(inputs)
			}
			if err != nil {
				if strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "runtime error") {
					t.Fatal(err)
				}
				t.Skipf("in scope: %t: %v", counts, err)
			}
			hasTies := strings.Contains(path, "dynamicquantize") // which only float32 breaks as the case does
			if !hasTies {
				compare(t, interpret(t, net, inputs), want, 1e-3)
			}
			if hasTies || *compiled > 0 && i%*compiled == 0 {
				compare(t, execute(t, net, inputs), want, 1e-3)
			}
			if matched++; counts {
				matchedInScope++
			}
		})
	}
	t.Logf("%d of %d cases match, and %d of the %d float32 cases of supported operators", matched, ran, matchedInScope, inScope)
	if ran == len(models) && 10*matchedInScope < 9*inScope {
		t.Error("fewer than 90% of the float32 cases of supported operators match")
	}
}

// isInScope reports whether a case has only supported operators, and float32 as its only type but for integers and booleans.
func isInScope(model *onnxpb.ModelProto) bool {
	hasFloat := false
	for _, v := range slices.Concat(model.GetGraph().GetInput(), model.GetGraph().GetOutput()) {
		k, known := kinds[onnxpb.TensorProto_DataType(v.GetType().GetTensorType().GetElemType())]
		if !known || k.IsFloat() && k != floatKind {
			return false
		}
		hasFloat = hasFloat || k == floatKind
	}
	return hasFloat && !slices.ContainsFunc(model.GetGraph().GetNode(), func(n *onnxpb.NodeProto) bool { return operatorNamed[qualified(n)].convert == nil })
}

// readCase returns those of a case's inputs or outputs that are tensors of supported types.
func readCase(dir, role string, declared []*onnxpb.ValueInfoProto) []safetensors.Tensor {
	var tensors []safetensors.Tensor
	for i, v := range declared {
		var stored onnxpb.TensorProto
		content, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("%s_%d.pb", role, i)))
		if err != nil || v.GetType().GetTensorType() == nil || proto.Unmarshal(content, &stored) != nil {
			continue
		}
		if k, known := kinds[onnxpb.TensorProto_DataType(v.GetType().GetTensorType().GetElemType())]; known {
			t := safetensors.Tensor{Name: v.GetName(), DType: k, Shape: []int{}, Data: inlineData(&stored, k)}
			for _, size := range stored.GetDims() {
				t.Shape = append(t.Shape, int(size))
			}
			tensors = append(tensors, t)
		}
	}
	return tensors
}

// compare allows each element a relative error, which is larger if it was expected in a type of 16 bits.
func compare(t *testing.T, got, want []safetensors.Tensor, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("there are %d outputs, not %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if g.Name != w.Name || !slices.Equal(g.Shape, w.Shape) || g.DType != w.DType && (g.DType != floatKind || !w.DType.IsFloat()) {
			t.Fatalf("got %s %s %v, want %s %s %v", g.Name, g.DType, g.Shape, w.Name, w.DType, w.Shape)
		}
		if !w.DType.IsFloat() && !slices.Equal(integersOf(g), integersOf(w)) {
			t.Fatalf("%s is %v, not %v", w.Name, integersOf(g), integersOf(w))
		}
		relative, absolute := tolerance, 1e-5
		if w.DType == safetensors.F16 || w.DType == safetensors.BF16 {
			relative, absolute = 1.0/128, 1e-3
		}
		for k, x := range elements(w) {
			y := g.At(k)
			isNear := w.DType.IsFloat() && math.Abs(x-y) <= absolute+relative*min(math.Abs(x), math.Abs(y))
			if matches := x == y || math.IsNaN(x) && math.IsNaN(y) || isNear; !matches {
				t.Fatalf("element %d of %s is %v, not %v", k, w.Name, y, x)
			}
		}
	}
}
