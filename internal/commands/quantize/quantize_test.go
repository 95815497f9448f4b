package quantize

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime/safetensors"
)

// jobFor draws a net's weights, and lets a function change each.
func jobFor(t *testing.T, body string, change func(name string, values []float32)) Job {
	t.Helper()
	model, err := elaborate.Source("model.net", []byte("net N {\n"+body+"\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var drawn []safetensors.Weight
	for _, v := range model.Weights {
		values := normal(random, v.Shape.Len())
		for i := range values {
			values[i] = float32(v.Init.Mean) + values[i]*float32(v.Init.Normal+v.Init.Uniform/math.Sqrt(3))
		}
		change(v.Name, values)
		drawn = append(drawn, safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: values})
	}
	var content bytes.Buffer
	if _, err := safetensors.EncodeWeights(&content, drawn, nil); err != nil {
		t.Fatal(err)
	}
	file, err := weights.InMemory("model.safetensors", content.Bytes(), model)
	if err != nil {
		t.Fatal(err)
	}
	return Job{Model: model, Weights: file, To: safetensors.AsInt8}
}

func TestOnlyMatricesFiltersAndTablesAreRounded(t *testing.T) {
	job := jobFor(t, `input tokens [8] class(20)
		table = embedding(tokens, 16)
		positions = learned_positions(table)
		filter = conv(positions, 4, 3)
		norm = batchnorm(filter)
		output matrix = norm |> flatten |> dense(5)`, func(string, []float32) {})
	_, result, err := job.Run()
	want := []report.QuantisedLayer{
		{Name: "table.weight", Type: "int8"},
		{Name: "filter.weight", Type: "int8", Inputs: "float"},
		{Name: "matrix.weight", Type: "int8", Inputs: "dynamic"},
	}
	if err != nil || !slices.Equal(result.Layers, want) {
		t.Errorf("got %v, %v", result.Layers, err)
	}
}

// Three layers that are alike read inputs that are not: one is tame, one has rows of very different sizes,
// and one has a feature that dwarfs the others and that the layer ignores.
func TestCalibrationWidensOnlyTheLayersThatNeedIt(t *testing.T) {
	const features = 64
	job := jobFor(t, `input a [8, 64], b [8, 64], c [8, 64]
		tame = dense(a, 64)
		rows = dense(b, 64)
		feature = dense(c, 64)
		output y = tame + layernorm(rows) + feature`, func(name string, values []float32) {
		for i := 0; name == "feature.weight" && i < len(values); i += features {
			values[i] = 0
		}
	})
	var err error
	if job.Examples, err = data.ForPrediction(job.Model).Noise(32, 0); err != nil {
		t.Fatal(err)
	}
	for i := range job.Examples[1].Values {
		if i/features%8 == 0 {
			job.Examples[1].Values[i] *= 100
		}
		if i%features == 0 {
			job.Examples[2].Values[i] = 300
		}
	}
	_, result, err := job.Run()
	if err != nil {
		t.Fatal(err)
	}
	var inputs []string
	for _, layer := range result.Layers {
		inputs = append(inputs, layer.Inputs)
	}
	if !slices.Equal(inputs, []string{"static", "dynamic", "float"}) || !result.Layers[0].IsShort || !(0 < result.Error && result.Error < 0.02) {
		t.Errorf("the outputs differ by %v with %v", result.Error, result.Layers)
	}
}
