package weights

import (
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Values returns the elements of each of a model's weights and, for one of few bits, the numbers that its codes hold too.
// Without a file they are what the source gives them, or else the mean of what it would draw.
func Values(file *File, model *ir.Model) (map[*ir.Variable][]float32, error) {
	widen, err := Widener(file, model)
	if err != nil {
		return nil, err
	}
	values := map[*ir.Variable][]float32{}
	for _, v := range model.Weights {
		values[v] = widen(v)
	}
	for _, codes := range model.Stored.Codes {
		if file != nil {
			values[codes] = widen(codes)
		}
	}
	return values, nil
}

// Widen returns the elements of a weight in new memory.
type Widen func(*ir.Variable) []float32

// Widener is Values for a caller who needs only one weight at a time.
func Widener(file *File, model *ir.Model) (Widen, error) {
	if file == nil {
		return starting, nil
	}
	tensors, err := match(file.Content, describe(model), model)
	if err != nil {
		return nil, err
	}
	stored := map[*ir.Variable]safetensors.Tensor{}
	for i, v := range model.PredictionWeights() {
		stored[v] = tensors[i]
	}
	byName := (&safetensors.File{Tensors: tensors}).ByName()
	scheme := SchemeOf(model)
	return func(v *ir.Variable) []float32 {
		values := make([]float32, v.Shape.Len())
		if model.Stored.Codes[v] != nil {
			scheme.Weights[v.Name].Coded(v.Name, byName).Decode(values)
		} else {
			stored[v].Floats(values)
		}
		return values
	}, nil
}

func starting(v *ir.Variable) []float32 {
	values := make([]float32, v.Shape.Len())
	for i := range values {
		values[i] = float32(v.Init.Mean)
		if v.Init.Values != nil && !math.IsNaN(v.Init.Values[i]) {
			values[i] = float32(v.Init.Values[i])
		}
	}
	return values
}
