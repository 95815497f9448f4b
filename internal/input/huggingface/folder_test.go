package huggingface_test

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/internal/input/huggingface"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/tokens"
)

// example is an item of a folder's expected.json, which testdata/folders.py writes.
type example struct {
	Texts   []string
	Tokens  []int32
	Types   []int32
	Outputs map[string][]float64
	Loss    *float64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func floats[T int32 | float32](values []T) (converted []float64) {
	for _, value := range values {
		converted = append(converted, float64(value))
	}
	return converted
}

func TestFoldersMatchTransformers(t *testing.T) {
	paths := must(filepath.Glob("testdata/*/expected.json"))
	if len(paths) == 0 {
		t.Fatal("there are no folders")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			folder, err := huggingface.Open(filepath.Dir(path), huggingface.Options{Trainable: true})
			if err != nil {
				t.Fatal(err)
			}
			if folder.Model.Training == nil {
				t.Error("the net cannot be trained")
			}
			file, err := folder.Weights()
			if err != nil {
				t.Fatal(err)
			}
			var examples []example
			if err := json.Unmarshal(must(os.ReadFile(path)), &examples); err != nil {
				t.Fatal(err)
			}
			for _, e := range examples {
				e.check(t, folder.Model, file)
			}
		})
	}
}

func (e example) check(t *testing.T, model *ir.Model, file *weights.File) {
	values := map[*ir.Variable][]float64{ir.LengthSettings[0]: {float64(len(e.Tokens))}, ir.Examples: {1}}
	for v, elements := range must(weights.Values(file, model)) {
		values[v] = floats(elements)
	}
	values[model.Inputs[0]] = floats(e.Tokens)
	if text := model.Inputs[0].Text; e.Texts != nil {
		input := tokens.Input{Tokenizer: tokens.Open(text.Tables), Longest: text.Bound(), Prefix: text.Prefix, Trims: text.Trims}
		encoded, _ := input.Encode(nil, nil, e.Texts...)
		if len(text.Texts()) != len(e.Texts) || !slices.Equal(encoded, e.Tokens) {
			t.Fatalf("%q as %q has the tokens %v, not %v", e.Texts, text.Texts(), encoded, e.Tokens)
		}
		values[text.Types] = floats(e.Types)
	}
	in := ir.NewInterpreter(1, values)
	compare := func(name string, node *ir.Node, want []float64) {
		isClose := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5 }
		if got := in.Value(node); !slices.EqualFunc(got, want, isClose) {
			t.Errorf("for %v, %s is\n%.6f, not\n%.6f", e.Tokens, name, got, want)
		}
	}
	for _, output := range model.Outputs {
		compare(output.To.Name, output.Value, e.Outputs[output.To.Name])
	}
	if e.Loss != nil {
		compare("the loss", model.Loss, []float64{*e.Loss})
		in = streamed(model, values, e.Tokens)
		compare("what a stream gives", model.Stream.Outputs[0].Value, e.Outputs["logits"])
	}
}

// streamed gives a language model's stream a few tokens at a time, and returns the interpreter of the last call.
func streamed(model *ir.Model, values map[*ir.Variable][]float64, tokens []int32) (in *ir.Interpreter) {
	past := 0
	for piece := range slices.Chunk(tokens, 3) {
		values[model.Inputs[0]] = floats(piece)
		values[ir.LengthSettings[0]] = []float64{float64(len(piece))}
		model.Lengths.Derive(values, past)
		in = ir.NewInterpreter(1, maps.Clone(values))
		for _, cache := range model.Stream.Appends() {
			values[cache.Var] = in.Value(cache)
		}
		past += len(piece)
	}
	return in
}

func TestWeightsKeepTheirTypesAndTheirFile(t *testing.T) {
	file := must(must(huggingface.Open("testdata/llama3", huggingface.Options{})).Weights())
	if file.Shards != nil || len(file.Model.Stored.Codes) == 0 {
		t.Errorf("the weights are a copy of %q, and %d are in 16 bits", file.Shards, len(file.Model.Stored.Codes))
	}
}
