package onnx

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
	"github.com/netc/netc/runtime/safetensors"
)

// withRaw adds an initializer of any type.
func withRaw(model *onnxpb.ModelProto, name string, of onnxpb.TensorProto_DataType, dims []int64, data ...byte) *onnxpb.ModelProto {
	model.Graph.Initializer = append(model.Graph.Initializer, &onnxpb.TensorProto{Name: &name, DataType: new(int32(of)), Dims: dims, RawData: data})
	return model
}

// storedTypes summarises how a net's file holds the weights that are not of float32.
func storedTypes(net *Net) string {
	weights := must(must(safetensors.ParseWeights(net.Weights)).Scheme()).Weights
	var types []string
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		s := weights[name]
		text := string(s.Type)
		if s.Type.IsInteger() {
			text += fmt.Sprint(s.ScaleShape())
		}
		if s.HasZeros {
			text += "+zeros"
		}
		if s.IsShort {
			text += "+short"
		}
		types = append(types, text)
	}
	return strings.Join(types, ", ")
}

func integerProducts(net *Net) (count int) {
	kernels, _ := passes.Kernels(must(weights.InMemory("", net.Weights, net.Model)).Model)
	for _, n := range slices.Concat(kernels...) {
		if n.Op == ir.Contract && n.Type == ir.Int {
			count++
		}
	}
	return count
}

// TestQuantisedModels has batches of examples whose ranges differ. The outputs are ONNX Runtime's for each alone.
func TestQuantisedModels(t *testing.T) {
	for name, c := range map[string]struct {
		types           string
		integerProducts int
	}{
		"qdq":           {"int8[4 1 1 1], int8[4 1 1 1], int8[4 1], int8[3 1]", 3},
		"qlinear":       {"int8[4 1 1 1]+short, int8[4 1 1 1]+short, int8[4 1]+short, int8[3 1]+short", 3},
		"convinteger":   {"int8[1 1 1 1]+zeros, int8[1 1 1 1]+zeros, int8[1 1]+zeros, int8[1 1]+zeros", 3},
		"matmulinteger": {"int8[48 1]+short, int8[6 1]+short, int8[1 1]+zeros", 2},
		"nbits":         {"int4[48 2]+zeros, int4[6 3]+zeros, int4[7 2]+zeros", 0},
		"int4":          {"int4[48 2], int4[6 3]", 0},
	} {
		t.Run(name, func(t *testing.T) {
			stem := "testdata/quantised/" + name
			net := must(File(stem+".onnx", Options{}))
			if got := storedTypes(net); got != c.types {
				t.Errorf("the weights are %q, not %q", got, c.types)
			}
			if got := integerProducts(net); got < c.integerProducts {
				t.Errorf("%d products are of integers, not %d", got, c.integerProducts)
			}
			inputs, want := readTensors(stem+".in.safetensors"), readTensors(stem+".out.safetensors")
			compareNorms(t, interpret(t, net, inputs), want)
			compareNorms(t, execute(t, net, inputs), want)
		})
	}
}

func TestRoundingAgainIsDropped(t *testing.T) {
	const start = "input x n,2,4; floats s 1 0.5; floats t 1 0.25; ints from 1; ints to 2; q = QuantizeLinear x s; a = DequantizeLinear q s; "
	for middle, want := range map[string]int{
		"b = Identity a":                                   1,
		"b = Slice a from to from":                         1,
		"b = Transpose a perm=0,2,1":                       1,
		"b = MaxPool a kernel_shape=2,":                    2,
		"b = Concat a a axis=2":                            1,
		"b = Concat a x axis=2":                            2,
		"b = AveragePool a kernel_shape=2,":                2,
		"p = QuantizeLinear x t; b = DequantizeLinear p t": 2,
	} {
		net := must(settle(lines(start+middle+"; r = QuantizeLinear b s; y = DequantizeLinear r s; output y"), "m.onnx", Options{}))
		if got := strings.Count(string(net.Source), "0.5") + strings.Count(string(net.Source), "0.25"); got != want {
			t.Errorf("%s rounds %d times, not %d:\n%s", middle, got, want, net.Source)
		}
	}
}

func TestPaddedCodesAreStillOneRounding(t *testing.T) {
	model := lines("input x n,2; floats s 1 0.5; ints p 0,1,0,0; q = QuantizeLinear x s z; r = Pad q p z; y = DequantizeLinear r s z; output y")
	net := must(settle(withRaw(model, "z", onnxpb.TensorProto_INT8, nil, 0xfd), "m.onnx", Options{}))
	if !strings.Contains(string(net.Source), "fake_quantise(") {
		t.Errorf("the source is\n%s", net.Source)
	}
	compare(t, interpret(t, net, floats("x", []int{1, 2}, -1.1, 99)), floats("y", []int{1, 3}, 0, -1, 65), 0)
}

func TestLossTakesLogitsBeforeRounding(t *testing.T) {
	if _, err := File("testdata/quantised/qdq.onnx", Options{Loss: "cross_entropy"}); err != nil {
		t.Error(err)
	}
}

func TestQuantisedLSTMIsThatOfItsWeights(t *testing.T) {
	const given = "input x 3,n,2; floats s 1 0.5; floats t 1,4 1,2,3,4; output y; "
	floating := lines(given + "floats w 1,4,2 0,2,0.5,-1,1,0,-0.5,1; floats r 1,4,1 1,-2,0,4; y = LSTM x w r")
	coded := lines(given + "y = DynamicQuantizeLSTM x w r s wz t rz")
	withRaw(coded, "w", onnxpb.TensorProto_UINT8, []int64{1, 2, 4}, 2, 3, 4, 1, 6, 0, 2, 4)
	withRaw(coded, "wz", onnxpb.TensorProto_UINT8, []int64{1}, 2)
	withRaw(coded, "r", onnxpb.TensorProto_UINT8, []int64{1, 1, 4}, 1, 0, 2, 4)
	withRaw(coded, "rz", onnxpb.TensorProto_UINT8, []int64{1, 4}, 0, 1, 2, 3)
	lstm := coded.Graph.Node[0]
	lstm.Domain, lstm.Input = new("com.microsoft"), slices.Insert(lstm.Input, 3, "", "", "", "", "")
	x := floats("x", []int{3, 1, 2}, 1, -1, 0.5, 2, -0.25, 0)
	compare(t, interpret(t, must(settle(coded, "m.onnx", Options{})), x), interpret(t, must(settle(floating, "m.onnx", Options{})), x), 0)
}

func TestLongIntegerConvolutionsAreExact(t *testing.T) {
	const channels, kernel = 37, 9
	full := slices.Repeat([]byte{255}, channels*kernel)
	model := withRaw(lines("input x 1,37,9 UINT8; y = ConvInteger x w; output y"), "w", onnxpb.TensorProto_UINT8, []int64{1, channels, kernel}, full...)
	want := integers("y", safetensors.I32, channels*kernel*255*255)
	want.Shape = []int{1, 1, 1}
	x := safetensors.Tensor{Name: "x", DType: safetensors.U8, Shape: []int{1, channels, kernel}, Data: full}
	compare(t, execute(t, must(settle(model, "m.onnx", Options{})), tensors{x}), tensors{want}, 0)
}

func TestWeightsKeepTheirBits(t *testing.T) {
	const decoded = "floats s 1 0.5; d = DequantizeLinear w s; "
	for _, c := range []struct {
		nodes string
		of    onnxpb.TensorProto_DataType
		data  []byte
		types string
		want  []float32 // for x = [1, 10]
	}{
		{"d = Cast w to=1; ", onnxpb.TensorProto_FLOAT16, []byte{0, 0x3c, 0, 0x40, 0, 0xc2, 0, 0x38}, "float16", []float32{-29, 7}},
		{"d = Cast w to=1; ", onnxpb.TensorProto_BFLOAT16, []byte{0x80, 0x3f, 0, 0x40, 0x40, 0xc0, 0, 0x3f}, "bfloat16", []float32{-29, 7}},
		{decoded, onnxpb.TensorProto_INT8, []byte{2, 64, 0xc0, 0}, "int8[1 1]+short", []float32{-319, 32}},
		{decoded, onnxpb.TensorProto_INT8, []byte{2, 65, 0x80, 0}, "int8[1 1]", []float32{-639, 32.5}},
		{decoded, onnxpb.TensorProto_UINT8, []byte{2, 255, 0, 4}, "int8[1 1]+zeros", []float32{1, 147.5}},
		{decoded, onnxpb.TensorProto_INT4, []byte{0x82, 0xf7}, "int4[1 1]", []float32{36, -9}},
		{decoded, onnxpb.TensorProto_UINT2, []byte{0b11_10_01_00}, "int4[1 1]", []float32{10, 15.5}},
		{"floats s 2 1,2; d = DequantizeLinear w s axis=0; ", onnxpb.TensorProto_INT8, []byte{1, 2, 3, 100}, "int8[1 2]", []float32{61, 2002}},
	} {
		net := must(settle(withRaw(lines("input x n,2; "+c.nodes+"y = MatMul x d; output y"), "w", c.of, []int64{2, 2}, c.data...), "m.onnx", Options{}))
		if got := storedTypes(net); got != c.types {
			t.Errorf("%s %v is held as %q, not %q", c.of, c.data, got, c.types)
		}
		compare(t, interpret(t, net, floats("x", []int{1, 2}, 1, 10)), floats("y", []int{1, 2}, c.want...), 0)
	}
}

func TestQuantisedRefusals(t *testing.T) {
	for nodes, want := range map[string]string{
		"floats s 2 1,2; y = QuantizeLinear x s":                  "the scale [1, 2] or the zero point [] does not suit",
		"floats s 3,1 1,2,3; y = QuantizeLinear x s":              "does not suit the shape [1, 4]",
		"floats s 1,3 1,2,3; y = QuantizeLinear x s block_size=2": "a number for each block of 2",
		"floats s 1 1; y = QuantizeLinear x s output_dtype=6":     "quantising to I32 is not supported",
		"floats s 1 1; y = QuantizeLinear x s output_dtype=22":    "an output of 4 bits is not supported",
	} {
		if _, err := settle(lines("input x 1,4; "+nodes+"; output y"), "m.onnx", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, without %q", nodes, err, want)
		}
	}
}
