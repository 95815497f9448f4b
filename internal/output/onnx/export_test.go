package onnx

import (
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/passes/elaborate"
)

// Package conformance checks the numbers. These tests check the form.

func graphOf(t *testing.T, body string) *onnxpb.GraphProto {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte("net Test {\n"+body+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	values, _ := weights.Values(nil, model)
	file, err := Model(model, values)
	if err != nil {
		t.Fatal(err)
	}
	return file.Graph
}

func TestOrdinaryLayersAreOrdinaryOperators(t *testing.T) {
	for _, c := range []struct{ shape, layers, want string }{
		{"[5]", "dense(4) |> batchnorm |> leaky_relu |> dense(3) |> log_softmax", "Gemm BatchNormalization LeakyRelu Gemm LogSoftmax"},
		{"[1, 9, 9]", "conv(4, 3, pad: 1) |> relu |> maxpool(3, 2, 1) |> flatten |> dense(2) |> softmax", "Conv Relu MaxPool Reshape Gemm Softmax"},
		{"[4, h <= 9, w <= 9]", "depthwise_conv(3, 2, 1) |> relu6 |> conv(2, 1) |> avgpool(2)", "Conv Clip Conv AveragePool"},
		{"[3, 6, 6]", "conv(2, 3) |> batchnorm |> relu |> global_avgpool", "Conv Relu GlobalAveragePool Reshape"},
		{"[4, 6]", "conv_transpose(2, 4, stride: 2, groups: 2)", "ConvTranspose"},
		{"[n <= 9] byte", "embedding(4) |> layernorm |> gelu", "Gather LayerNormalization Gelu"},
	} {
		nodes := graphOf(t, "input x "+c.shape+"; output y = x |> "+c.layers).Node
		if got := strings.Join(each(nodes, (*onnxpb.NodeProto).GetOpType), " "); got != c.want {
			t.Errorf("%s gives %s, want %s", c.layers, got, c.want)
		}
	}
}

func TestMaskedAttentionHasASoftmax(t *testing.T) {
	for _, mask := range []string{"causal: true", "padding: x[:, 0] == 0", "bias: x[:, 0]"} {
		ops := each(graphOf(t, "input x [n <= 9, 4]; output y = attention(x, 2, "+mask+")").Node, (*onnxpb.NodeProto).GetOpType)
		if !slices.Contains(ops, "Softmax") || slices.Contains(ops, "Exp") {
			t.Errorf("%s gives %s", mask, ops)
		}
	}
}

func TestRecurrentLayersAreOrdinaryOperators(t *testing.T) {
	for layer, want := range map[string]string{
		"lstm(x, 4, layers: 2, bidirectional: true)": "LSTM LSTM LSTM LSTM",
		"gru(x, 4, stream: true)":                    "GRU",
		"gru(x, 4, layers: 2, bias: false)":          "GRU GRU",
		"rnn(x, 4)":                                  "RNN",
		"rnn(x, 4, activation: sin)":                 "Scan",
	} {
		ops := each(graphOf(t, "input x [n <= 9, 3]; output y = "+layer).Node, (*onnxpb.NodeProto).GetOpType)
		ops = filter(ops, func(op string) bool { return slices.Contains([]string{"LSTM", "GRU", "RNN", "Scan"}, op) })
		if got := strings.Join(ops, " "); got != want {
			t.Errorf("%s gives %s, want %s", layer, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	graph := graphOf(t, "input x [2, n <= 9]; state last [2]; update last = x[:, -1]; head = conv(x, 3, 2); output x, head, last")
	spell := func(info *onnxpb.ValueInfoProto) string {
		return strings.Join(append([]string{info.GetName()}, each(info.Type.GetTensorType().Shape.Dim, (*onnxpb.TensorShapeProto_Dimension).GetDimParam)...), ":")
	}
	const want = "x:batch::n last_0:batch: x_1:batch::n head:batch::n-1 last:batch: next_last_0:batch:"
	if got := strings.Join(each(slices.Concat(graph.Input, graph.Output), spell), " "); got != want {
		t.Errorf("the inputs and outputs are %s, want %s", got, want)
	}
	if names := each(graph.Initializer, (*onnxpb.TensorProto).GetName); !slices.Contains(names, "head.weight") || !slices.Contains(names, "head.bias") {
		t.Errorf("the initializers are %v", names)
	}
}
