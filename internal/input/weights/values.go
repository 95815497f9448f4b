package weights

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Values returns the elements of each of a model's weights and, for one of few bits, the numbers that its codes hold too.
// Without a file they are what the source gives them, or else the mean of what it would draw.
func Values(file *File, model *ir.Model) (map[*ir.Variable][]float32, error) {
	values := map[*ir.Variable][]float32{}
	if file == nil {
		for _, v := range model.Weights {
			values[v] = starting(v)
		}
		return values, nil
	}
	tensors, err := match(file.Content, describe(model), model)
	if err != nil {
		return nil, err
	}
	for i, v := range model.PredictionWeights() {
		values[v] = make([]float32, v.Shape.Len())
		tensors[i].Floats(values[v])
	}
	byName, scheme := (&safetensors.File{Tensors: tensors}).ByName(), SchemeOf(model)
	for v := range model.Stored.Codes {
		values[v] = make([]float32, v.Shape.Len())
		scheme.Weights[v.Name].Coded(v.Name, byName).Decode(values[v])
	}
	return values, nil
}

func starting(v *ir.Variable) []float32 {
	values := make([]float32, v.Shape.Len())
	for i := range values {
		if values[i] = float32(v.Init.Mean); v.Init.Values != nil && !math.IsNaN(v.Init.Values[i]) {
			values[i] = float32(v.Init.Values[i])
		}
	}
	return values
}
