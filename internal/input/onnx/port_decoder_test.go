package onnx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// tinyDecoder has two heads of two features, which share their keys. Some lines make scores of raw.
func tinyDecoder(masking ...string) []string {
	return slices.Concat([]string{
		"input x batch,2,seq,2", "input attention_mask batch,total", "input position_ids batch,seq INT64",
		"input past_key_values.0.key batch,1,past,2", "input past_key_values.0.value batch,1,past,2",
		"ints zero 0", "ints one 1", "ints two 2", "ints three 3", "ints ends 1,3", "ints middle 1,2", "ints heads 1,2,1,1",
		"floats none 1 0", "floats hidden 1 -1e38",
		"p = Cast position_ids to=1", "p4 = Unsqueeze p ends", "first = Slice x zero one one", "k = Add first p4", "v = Sin first",
		"present.0.key = Concat past_key_values.0.key k axis=2", "present.0.value = Concat past_key_values.0.value v axis=2",
		"keys = Expand present.0.key heads", "values = Expand present.0.value heads",
		"turned = Transpose keys perm=0,1,3,2", "raw = MatMul x turned",
		"past = Shape past_key_values.0.key start=2 end=3", "seq = Shape x start=2 end=3", "total = Add past seq",
		"j = Range zero total one", "own = Range zero seq one", "steps = Add own past", "i = Unsqueeze steps one",
	}, masking, []string{
		"shares = Softmax scores axis=3", "y = MatMul shares values", "output y", "output present.0.key", "output present.0.value",
	})
}

var maskings = map[string][]string{
	"causal: true, scale: 1, stream: 9": {
		"seen = LessOrEqual j i", "given = Cast attention_mask to=9", "given4 = Unsqueeze given middle", "both = And seen given4",
		"bias = Where both none hidden", "scores = Add raw bias",
	},
	"bias: ": {
		"square = Concat seq seq axis=0", "full = Expand hidden square", "later = Trilu full one", "left = Concat seq past axis=0",
		"earlier = Expand none left", "bias = Concat earlier later axis=1", "scores = Add raw bias",
	},
	"history(": {
		"floats ones 1 1", "ints nine 9,9", "full = Expand ones nine", "table = Trilu full upper=0", "rows = Slice table past total zero",
		"part = Slice rows zero total one", "seen = Cast part to=9", "scores = Where seen raw hidden",
	},
}

// steps returns some steps of the input x.
func steps(first, count int) tensors {
	var values []float32
	for head := range 2 {
		for i := 2 * first; i < 2*(first+count); i++ {
			values = append(values, float32(math.Cos(float64(i*i+head))))
		}
	}
	return floats("x", []int{1, 2, count, 2}, values...)
}

// explicitly returns all that the model takes for some steps, given its last outputs.
func explicitly(first, count int, last tensors) tensors {
	positions := integers("position_ids", int64Kind, []int64{0, 1, 2, 3, 4, 5, 6, 7, 8}[first:first+count]...)
	positions.Shape = []int{1, count}
	inputs := append(steps(first, count), positions)
	inputs = append(inputs, floats("attention_mask", []int{1, first + count}, slices.Repeat([]float32{1}, first+count)...)...)
	for i, name := range []string{"past_key_values.0.key", "past_key_values.0.value"} {
		cache := floats(name, []int{1, 1, 0, 2})[0]
		if last != nil {
			cache.Shape, cache.Data = last[1+i].Shape, last[1+i].Data
		}
		inputs = append(inputs, cache)
	}
	return inputs
}

// TestDecoders compares the stream with the same model at fixed sizes, and with run-time lengths, given its caches by hand.
func TestDecoders(t *testing.T) {
	for spelling, masking := range maskings {
		model := build(tinyDecoder(masking...)...)
		net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"context": 9}}))
		if !strings.Contains(string(net.Source), spelling) || len(net.Model.Inputs) != 1 || len(net.Model.Outputs) != 1 {
			t.Fatalf("the net should have one input, one output and %q:\n%s", spelling, net.Source)
		}
		variables := map[*ir.Variable][]float64{}
		for v, values := range must(weights.Values(&weights.File{Content: net.Weights}, net.Model)) {
			variables[v] = elements(safetensors.FromFloats("", nil, values))
		}
		var want tensors
		past := 0
		for _, count := range []int{3, 1, 5} {
			inputs := explicitly(past, count, want)
			want = interpret(t, must(settle(model, "m.onnx", Options{Sample: inputs})), inputs)
			if past == 0 {
				compare(t, interpret(t, net, inputs), want[:1], 1e-6)
			} else {
				bounded := must(settle(model, "m.onnx", Options{Sample: inputs, Bounds: map[string]int{"past": 4, "seq": 5, "total": 9}}))
				compare(t, interpret(t, bounded, inputs), want, 1e-6)
			}

			variables[net.Model.Inputs[0]], variables[ir.LengthSettings[0]] = elements(inputs[0]), []float64{float64(count)}
			net.Model.Lengths.Derive(variables, past)
			in := ir.NewInterpreter(1, variables)
			compare(t, floats("y", want[0].Shape, narrowed(in.Value(net.Model.Stream.Outputs[0].Value))...), want[:1], 1e-6)
			for _, cache := range net.Model.Stream.Appends() {
				variables[cache.Var] = in.Value(cache)
			}
			past += count
		}
	}
}

func TestStackedCaches(t *testing.T) {
	model := build("input x batch,seq", "input past_0 2,batch,steps", "ints zero 0", "ints two 2", "ints halves 1,1",
		"k,v = Split past_0 halves", "new = Unsqueeze x zero", "negated = Neg new", "keys = Concat k new axis=2", "values = Concat v negated axis=2",
		"present_0 = Concat keys values axis=0", "both = Mul keys values", "y = ReduceSum both two", "output y", "output present_0")
	net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"context": 9}}))
	if len(net.Model.Stream.Appends()) != 2 {
		t.Errorf("the net should have two caches:\n%s", net.Source)
	}
	compare(t, interpret(t, net, floats("x", []int{1, 2}, 1, 2)), floats("y", []int{1, 1, 1}, -5), 0)
}

func TestDecodersThatAreRefused(t *testing.T) {
	bound := Options{Bounds: map[string]int{"context": 9}}
	for _, c := range []struct {
		want  string
		o     Options
		lines []string
	}{
		{"--bound context=512", Options{}, []string{"present = Concat past x axis=1", "y = ReduceSum present one"}},
		{"used before the new steps", bound, []string{"present = Concat past x axis=1", "y = ReduceSum past one"}},
		{"no stream can keep it", bound, []string{"all = Concat past x axis=1", "present = Neg all", "y = ReduceSum all one"}},
		{"must grow by [seq], not [2 * seq]", bound, []string{"present = Concat past x x axis=1", "y = Neg x"}},
	} {
		model := build(slices.Concat([]string{"input x batch,seq", "input past batch,steps", "ints one 1"}, c.lines, []string{"output y", "output present"})...)
		if _, err := settle(model, "m.onnx", c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gives %v, not %q", c.lines, err, c.want)
		}
	}
}

func TestJoiningOpenSizes(t *testing.T) {
	model := build("input a batch,n", "input b batch,m", "ints one 1", "ints end 2000000000", "y = Concat a b a axis=1",
		"n = Shape a start=1", "rest = Slice y n end one", "output y", "output rest")
	net := must(settle(model, "m.onnx", Options{Bounds: map[string]int{"n": 4, "m": 5}}))
	got := interpret(t, net, append(floats("a", []int{1, 2}, 1, 2), floats("b", []int{1, 1}, 3)...))
	compare(t, got, append(floats("y", []int{1, 5}, 1, 2, 3, 1, 2), floats("rest", []int{1, 3}, 3, 1, 2)...), 0)
}
