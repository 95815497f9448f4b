package onnx

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
)

func wantRefusal(t *testing.T, model *onnxpb.ModelProto, path string, o Options, wanted ...string) {
	t.Helper()
	_, err := settle(model, path, o)
	for _, want := range wanted {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, without %q", err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		lines   []string
		options Options
		want    []string
	}{
		"all at once, past an earlier one": {
			lines: []string{"input x 1,4", "a = Det x", "b = Det a", "c = Pad b mode=odd", "d = Relu c alpha=1", "output d"},
			want:  []string{`Det "a", "b": the operator is not`, `Pad "c": mode = odd is not`, `Relu "d": the attribute alpha is not`},
		},
		"an open size": {
			lines: []string{"input x batch,time,?", "y = Relu x", "output y"},
			want:  []string{"--dim time=512 --dim x:2=512", "--bound time=512 --bound x:2=512"},
		},
		"across the batch": {
			lines: []string{"input x n,4", "y = Softmax x axis=0", "output y"},
			want:  []string{"across the examples of the batch", "alone, add:\n\t--dim n=1"},
		},
		"examples against each other": {
			lines: []string{"input x n,4", "t = Transpose x", "y = MatMul x t", "output y"},
			want:  []string{"combines each example"},
		},
		"the size of the batch as a number": {
			lines: []string{"input x n,4", "s = Size x", "f = Cast s to=1", "y = Div x f", "output y"},
			want:  []string{"depends on the size of the batch"},
		},
		"a shape from an input": {
			lines: []string{"input x 2,2", "input s 1", "y = Reshape x s", "output y"},
			want:  []string{`"s", which can be pinned`},
		},
		"misspelt options": {
			lines:   []string{"input x n,4", "y = Relu x", "output y"},
			options: Options{Sizes: map[string]int{"m": 1}, Pins: map[string][]float64{"z": {1}}},
			want:    []string{`--dim "m"`, "[n x:0]", `--pin "z"`},
		},
		"a state that changes shape": {
			lines:   []string{"input x 2", "input h 2", "y = Concat x h axis=0", "output y"},
			options: Options{States: map[string]string{"h": "y"}},
			want:    []string{`cannot follow "h"`},
		},
		"a huge constant": {
			lines: []string{"input x 1", "ints s 1000000,1000000", "c = ConstantOfShape s", "y = Add x c", "output y"},
			want:  []string{"the limit is 1073741824 elements"},
		},
		"too few elements": {
			lines: []string{"input x 1", "floats w 1000000000 1,2", "y = Add x w", "output y"},
			want:  []string{"more than"},
		},
		"a cycle": {
			lines: []string{"input x 1", "a = Add x b", "b = Relu a", "output b"},
			want:  []string{`no earlier node gives "b"`},
		},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, build(c.lines...), "m.onnx", c.options, c.want...) })
	}
}

var nan = float32(math.NaN())

func TestValues(t *testing.T) {
	for name, c := range map[string]struct {
		lines     []string
		shape     []int
		x, want   []float32
		wantShape []int
	}{
		"pads are all the starts and then all the ends": {
			lines: []string{"input x 1,1,2,2", "y = MaxPool x kernel_shape=2,2 pads=0,1,0,1"},
			shape: []int{1, 1, 2, 2}, x: []float32{-4, -3, -2, -1}, wantShape: []int{1, 1, 1, 3}, want: []float32{-2, -1, -1},
		},
		"an index out of range gives NaN": {
			lines: []string{"input x 4", "floats w 3 10,20,30", "i = Cast x to=7", "y = Gather w i"},
			shape: []int{4}, x: []float32{-1, 3, 1, -4}, wantShape: []int{4}, want: []float32{30, nan, 20, nan},
		},
		"a model that mixes examples takes the batch of its data": {
			lines: []string{"input x n,1", "m = ReduceMax x", "y = Sub x m"},
			shape: []int{3, 1}, x: []float32{1, 5, 2}, wantShape: []int{3, 1}, want: []float32{-4, 0, -3},
		},
		"a first axis of 1 takes many examples": {
			lines: []string{"input x 1,2", "y = ReduceMax x"},
			shape: []int{2, 2}, x: []float32{1, 5, 3, 2}, wantShape: []int{2, 1}, want: []float32{5, 3},
		},
		"an output without the batch is there once": {
			lines: []string{"input x n,1", "floats w 2 1,2", "y = Neg w"},
			shape: []int{3, 1}, x: []float32{1, 5, 2}, wantShape: []int{2}, want: []float32{-1, -2},
		},
		"the batch may be inside an axis": {
			lines: []string{"input x n,2", "ints s -1", "t = Transpose x", "y = Reshape t s"},
			shape: []int{3, 2}, x: []float32{1, 2, 3, 4, 5, 6}, wantShape: []int{6}, want: []float32{1, 3, 5, 2, 4, 6},
		},
		"a shared convolution keeps its own bias": {
			lines: []string{"input x 1,1,2", "floats w 1,1,1 2", "floats b 1,1 10", "c = Conv x w", "d = Add c b", "y = Mul c d"},
			shape: []int{1, 1, 2}, x: []float32{1, 2}, wantShape: []int{1, 1, 2}, want: []float32{24, 56},
		},
		"nearly silu is not silu": {
			lines: []string{"input x 1", "floats k 1 1.01", "a = Mul x k", "s = Sigmoid a", "y = Mul x s"},
			shape: []int{1}, x: []float32{-3}, wantShape: []int{1}, want: []float32{-0.13826661},
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := floats("x", c.shape, c.x...)
			net, err := settle(build(append(c.lines, "output y")...), "m.onnx", Options{Sample: x})
			if err != nil {
				t.Fatal(err)
			}
			compare(t, interpret(t, net, x), floats("y", c.wantShape, c.want...), 1e-5)
		})
	}
}

func TestNamesStayText(t *testing.T) {
	model := build("input x 2", "y = Relu x", "output y")
	const odd = "a\n}\r\"{true} \x1b"
	model.Graph.Input[0].Name, model.Graph.Node[0].Input[0] = new(odd), odd
	model.Graph.Output[0].Name, model.Graph.Node[0].Output[0] = new("none"), "none"
	net, err := settle(model, "1\nnet.onnx", Options{})
	if err != nil {
		t.Fatal(err)
	}
	compare(t, interpret(t, net, floats(odd, []int{2}, -1, 2)), floats("none", []int{2}, 0, 2), 0)
}

func TestFunctions(t *testing.T) {
	model := build("input x 2,2", "y = Twice x along=0", "output y")
	body := build("y = Concat x x axis=1").Graph.Node
	body[0].Attribute[0].RefAttrName = new("along")
	model.Functions = []*onnxpb.FunctionProto{{Name: new("Twice"), Input: []string{"x"}, Output: []string{"y"}, Node: body}}
	got := interpret(t, must(settle(model, "m.onnx", Options{})), floats("x", []int{2, 2}, 1, 2, 3, 4))
	compare(t, got, floats("y", []int{4, 2}, 1, 2, 3, 4, 1, 2, 3, 4), 0)

	model.Functions[0].Node = build("a = Twice x", "y = Twice a").Graph.Node
	wantRefusal(t, model, "m.onnx", Options{}, "nested more than")
}

func TestExternalData(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "model")
	half := []byte{0xff, 0x00, 0x3c, 0x00, 0xc0} // a byte to skip, then 1 and -2 as float16
	for _, err := range []error{
		os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "w.bin"), half, 0o666), os.WriteFile(filepath.Join(outside, "other.bin"), half, 0o666),
		os.Symlink("../other.bin", filepath.Join(dir, "link.bin")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	at := func(location, offset string) *onnxpb.ModelProto {
		model := build("input x 2", "floats w 2 0,0", "y = Mul x w", "output y")
		w := model.Graph.Initializer[0]
		w.FloatData, w.DataType, w.DataLocation = nil, new(int32(onnxpb.TensorProto_FLOAT16)), onnxpb.TensorProto_EXTERNAL.Enum()
		w.ExternalData = []*onnxpb.StringStringEntryProto{{Key: new("location"), Value: &location}, {Key: new("offset"), Value: &offset}}
		return model
	}
	path := filepath.Join(dir, "m.onnx")
	compare(t, interpret(t, must(settle(at("w.bin", "1"), path, Options{})), floats("x", []int{2}, 3, 4)), floats("y", []int{2}, 3, -8), 0)
	wantRefusal(t, at("../other.bin", "1"), path, Options{}, "outside the model's folder")
	wantRefusal(t, at(filepath.Join(outside, "other.bin"), "1"), path, Options{}, "outside the model's folder")
	wantRefusal(t, at("link.bin", "1"), path, Options{}, "escapes")
	wantRefusal(t, at("w.bin", "2"), path, Options{}, "truncated")
}
