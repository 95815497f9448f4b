package onnx

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/runtime/safetensors"
)

// withTable adds an initializer w of random numbers, which it returns too.
func withTable(model *onnxpb.ModelProto, rows, columns int) []float32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, rows*columns)
	for i := range values {
		values[i] = random.Float32()
	}
	model.Graph.Initializer = append(model.Graph.Initializer, &onnxpb.TensorProto{
		Name: new("w"), DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: []int64{int64(rows), int64(columns)},
		RawData: safetensors.FromFloats("", nil, values).Data,
	})
	return values
}

func TestSharedTableIsStoredOnce(t *testing.T) {
	const size = 40
	for name, c := range map[string]struct {
		lines      []string
		transposed bool
	}{
		"Gemm":        {[]string{"h = Gather w k", "y = Gemm h w transB=1"}, true},
		"MatMul":      {[]string{"h = Gather w k", "t = Transpose w", "y = MatMul h t"}, true},
		"as it lies":  {[]string{"h = Gather w k", "y = Gemm h w"}, false},
		"computed id": {[]string{"j = Abs k", "h = Gather w j", "y = Gemm h w transB=1"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			model := build(slices.Concat([]string{"input k n INT64"}, c.lines, []string{"output y"})...)
			w := withTable(model, size, size)
			net := must(settle(model, "m.onnx", Options{}))
			if stored := must(safetensors.Parse(net.Weights)).Tensors; len(stored) != 1 {
				t.Fatalf("there are %d tensors for\n%s", len(stored), net.Source)
			}
			const row = 3
			want := make([]float32, size)
			for unit := range size {
				for i := range size {
					at := i*size + unit
					if c.transposed {
						at = unit*size + i
					}
					want[unit] += w[row*size+i] * w[at]
				}
			}
			k := []safetensors.Tensor{{Name: "k", DType: safetensors.I64, Shape: []int{1}, Data: []byte{row, 0, 0, 0, 0, 0, 0, 0}}}
			compare(t, interpret(t, net, k), floats("y", []int{1, size}, want...), 1e-5)
		})
	}
}

// The weights are too many to be listed, and their file is too large to stay in memory.
func TestLargeWeightsAreMoved(t *testing.T) {
	const rows, columns, kept = 1500, 800, 700
	model := build("input x n,1500", "ints from 100", "ints to 800", "ints axis 1",
		"s = Slice w from to axis", "c = Concat w s axis=1", "y = MatMul x c", "output y")
	w := withTable(model, rows, columns)
	got := must(safetensors.ParseWeights(must(settle(model, "m.onnx", Options{})).Weights)).Tensors[0]
	for unit := range columns + kept {
		column := unit
		if unit >= columns {
			column = unit - kept
		}
		for row := range rows {
			if v := got.At(unit*rows + row); v != float64(w[row*columns+column]) {
				t.Fatalf("weight [%d, %d] is %v, not %v", unit, row, v, w[row*columns+column])
			}
		}
	}
}

func TestTensorsAreParsedInPlace(t *testing.T) {
	model := build("input x 1", "output x")
	values := withTable(model, 64, 64)
	table := model.Graph.Initializer[0]
	model.Graph.Node = []*onnxpb.NodeProto{{Attribute: []*onnxpb.AttributeProto{{T: &onnxpb.TensorProto{FloatData: values}}}}}
	content := must(proto.Marshal(model))
	parsed := must(parseModel(content))
	for _, stored := range []*onnxpb.TensorProto{parsed.Graph.Initializer[0], parsed.Graph.Node[0].Attribute[0].T} {
		if !bytes.Equal(stored.RawData, table.RawData) {
			t.Error("a tensor has other data")
		}
	}
	parsed.Graph.Node, model.Graph.Node = nil, nil
	if !proto.Equal(parsed, model) {
		t.Error("the model has changed")
	}
	if clear(content); slices.Max(parsed.Graph.Initializer[0].RawData) != 0 {
		t.Error("the data were copied")
	}
}
