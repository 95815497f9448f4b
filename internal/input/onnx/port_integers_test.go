package onnx

import (
	"math"
	"strings"
	"testing"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/runtime/safetensors"
)

type tensors = []safetensors.Tensor

// lines makes a model of the lines that build takes, with semicolons between them.
func lines(text string) *onnxpb.ModelProto { return build(strings.Split(text, "; ")...) }

func TestIntegersAreExact(t *testing.T) {
	const huge = 1<<53 + 1
	i8, u8, i32, u32, u64 := safetensors.I8, safetensors.U8, safetensors.I32, safetensors.U32, safetensors.U64
	x := integers("x", int64Kind, 1<<24+1, -5, huge)
	y := func(k kind, values ...int64) safetensors.Tensor { return integers("y", k, values...) }
	for nodes, want := range map[string]safetensors.Tensor{
		"y = Identity x": y(int64Kind, 1<<24+1, -5, huge),
		"ints k 1021; ints m 1009; a = Mul x k; y = Mod a m":              y(int64Kind, (1<<24+1)*1021%1009, -5*1021%1009+1009, huge*1021%1009),
		"ints m -7; y = Mod x m fmod=1":                                   y(int64Kind, (1<<24+1)%7, -5, huge%7),
		"ints k 9007199254740993; y = Sub x k":                            y(int64Kind, 1<<24+1-huge, -5-huge, 0),
		"ints k 9007199254740993; ints one 1; a = Add k one; y = Min x a": y(int64Kind, 1<<24+1, -5, huge),
		"ints k 9007199254740992; y = Greater x k":                        y(boolKind, 0, 0, 1),
		"ints k 16777216; y = Equal x k":                                  y(boolKind, 0, 0, 0),
		"y = Mul x x":                                                     y(int64Kind, (1<<24+1)*(1<<24+1), 25, 1<<54+1),
		"ints k 0,2,-1; y = Div x k":                                      y(int64Kind, 0, -2, -huge),
		"ints k 2,27,0; y = Pow x k":                                      y(int64Kind, (1<<24+1)*(1<<24+1), -7450580596923828125, 1),
		"ints zero 0; y = CumSum x zero":                                  y(int64Kind, 1<<24+1, 1<<24-4, huge+1<<24-4),
		"y = ReduceSum x":                                                 y(int64Kind, huge+1<<24-4),
		"y = ReduceMean x":                                                y(int64Kind, (huge+1<<24-4)/3),
		"ints k 1,2,3; ints one 1; a = MatMul x k; y = Reshape a one":     y(int64Kind, 1<<24+1-10+3*huge),
		"ints k 5,9007199254740993,7; a = ArgMin x; y = Gather k a":       y(int64Kind, huge),
		"ints k 5,6,7,8,-9007199254740993; y = Gather k x":                y(int64Kind, 0, 5, 0),
		"ints two 2; y,i = TopK x two largest=0":                          y(int64Kind, -5, 1<<24+1),
		"y = Cast x to=6":                                                 y(i32, 1<<24+1, -5, 1),
		"y = Cast x to=12":                                                y(u32, 1<<24+1, 1<<32-5, 1),
		"a = Cast x to=13; y = ReduceMax a":                               y(u64, -5),
		"a = Cast x to=2; y = Mul a a":                                    y(u8, 1, 25, 1),
		"a = Cast x to=2; y = ReduceMin a":                                y(u8, 1),
		"ints k 123; a = Sub x k; b = Cast a to=3; y = Neg b":             y(i8, 122, -128, 122),
		"ints k 123; a = Sub x k; b = Cast a to=3; y = Abs b":             y(i8, 122, -128, 122),
		"ints k 123; a = Sub x k; b = Cast a to=3; y = ArgMin b":          y(int64Kind, 1),
	} {
		t.Run(nodes, func(t *testing.T) {
			net := must(settle(lines("input x 3 INT64; "+nodes+"; output y"), "m.onnx", Options{}))
			compare(t, interpret(t, net, tensors{x}), tensors{want}, 0)
		})
	}
}

// TestIntegersInGeneratedCode has sums that the interpreter's float64 would get right even as floats.
func TestIntegersInGeneratedCode(t *testing.T) {
	const count = 301
	net := must(settle(lines("input q 1,301 UINT8; input i 2 INT64; ints n 41; t = Transpose q; s = MatMulInteger q t; d = Div i n; output s; output d"), "m.onnx", Options{}))
	q := integers("q", safetensors.U8, make([]int64, count)...)
	q.Shape, q.Data = []int{1, count}, []byte(strings.Repeat("\xff", count))
	sum := integers("s", safetensors.I32, count*255*255)
	sum.Shape = []int{1, 1}
	got := execute(t, net, tensors{q, integers("i", int64Kind, math.MaxInt64, -82)})
	compare(t, got, tensors{sum, integers("d", int64Kind, math.MaxInt64/41, -2)}, 0)
}

func TestIntegerInputs(t *testing.T) {
	const table = "input k 4 INT64; floats w 3,1 1,2,3; y = Gather w k"
	for _, c := range []struct {
		model string
		o     Options
		want  string
	}{
		{"input k 4 INT64; y = Neg k", Options{}, "k [4] int64"},
		{"input k 4 INT8; y = Neg k", Options{}, "k [4] int8"},
		{"input k 4 UINT8; y = Add k k", Options{}, "k [4] byte"},
		{"input k 4 BOOL; y = Not k", Options{}, "k [4] class(2)"},
		{"input k 4 INT64; y = Neg k", Options{Ranges: map[string]Range{"k": {High: 99}}}, "k [4] class(100)"},
		{"input k 4 INT64; d = Cast k to=11; y = Cast d to=7", Options{}, "k [4] class(16777216)"},
		{table, Options{}, "k [4] class(3)"},
		{table, Options{Sample: tensors{integers("k", int64Kind, 0, 1, 2, -1)}}, "k [4] int32"},
		{"input pad_mask 4 INT64; y = Cast pad_mask to=1", Options{}, "pad_mask [4] int32"},
		{"input k 4 INT64; ints one 1; n = Add k one; output n; input x 4; y = Neg x", Options{States: map[string]string{"k": "n"}}, "state k [4] = int64(0)"},
	} {
		net, err := settle(lines(c.model+"; output y"), "m.onnx", c.o)
		if err != nil {
			t.Errorf("%s: %v", c.model, err)
		} else if !strings.Contains(string(net.Source), c.want) {
			t.Errorf("%s gives this, without %s:\n%s", c.model, c.want, net.Source)
		}
	}
}

func TestLengthsAreIntegers(t *testing.T) {
	model := lines("input x 1,time; ints big 1000000007; s = Shape x; y = Mul s big; output y")
	net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"time": 99}}))
	compare(t, interpret(t, net, floats("x", []int{1, 3}, 0, 0, 0)), tensors{integers("y", int64Kind, 1000000007, 3000000021)}, 0)
}

func TestResizedBytesStayBytes(t *testing.T) {
	for mode, want := range map[string][]int64{
		"cubic": {255, 255, 255, 197, 58, 0, 0, 0}, "linear": {255, 255, 255, 191, 63, 0, 0, 0}, "nearest": {255, 255, 255, 255, 0, 0, 0, 0},
	} {
		model := lines("input x 4 UINT8; floats s 1 2; y = Resize x none s mode=" + mode + "; output y")
		model.Graph.Node[0].Input[1] = ""
		got := interpret(t, must(settle(model, "m.onnx", Options{})), tensors{integers("x", safetensors.U8, 255, 255, 0, 0)})
		compare(t, got, tensors{integers("y", safetensors.U8, want...)}, 0)
	}
}
