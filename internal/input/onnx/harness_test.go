package onnx

import (
	"slices"
	"testing"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func named(t *testing.T, tensors []safetensors.Tensor, name string) safetensors.Tensor {
	t.Helper()
	i := slices.IndexFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == name })
	if i < 0 {
		t.Fatalf("no tensor is named %s", name)
	}
	return tensors[i]
}

func narrowed(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return narrow
}

func integers(name string, k kind, values ...int64) safetensors.Tensor {
	t := safetensors.Tensor{Name: name, DType: k, Shape: []int{len(values)}}
	for _, v := range values {
		t.Data = k.AppendBits(t.Data, uint64(v))
	}
	return t
}

func integersOf(t safetensors.Tensor) []int64 {
	values := make([]int64, len(t.Data)/t.DType.Size())
	for i := range values {
		values[i] = t.IntegerAt(i)
	}
	return values
}

// interpret computes a net's outputs with the reference interpreter. The tensors are as the ONNX model has them.
func interpret(t *testing.T, net *Net, inputs []safetensors.Tensor) []safetensors.Tensor {
	t.Helper()
	inputs = must(net.FromFile(inputs))
	variables := map[*ir.Variable][]float64{}
	for v, values := range must(weights.Values(&weights.File{Content: net.Weights}, net.Model)) {
		variables[v] = elements(safetensors.FromFloats("", nil, values))
	}
	for _, v := range net.Model.Inputs {
		input := named(t, inputs, v.Name)
		variables[v] = elements(input)
		for axis, d := range v.Shape {
			if net.Model.Lengths.IsWhole(d.Symbol) {
				variables[ir.LengthSettings[d.Symbol.Base-ir.FirstLength]] = []float64{float64(input.Shape[axis])}
			}
		}
	}
	net.Model.Lengths.Derive(variables, 0)
	batch := named(t, inputs, net.Model.Inputs[0].Name).Shape[0]
	in := ir.NewInterpreter(batch, variables)
	for _, v := range net.Model.Inputs {
		if v.Type.IsInteger() {
			in.SetIntegers(v, integersOf(named(t, inputs, v.Name)))
		}
	}
	var outputs []safetensors.Tensor
	for _, output := range net.Model.Outputs {
		shape := output.To.Shape.Settled(variables).At(ir.BatchBase, batch)
		if output.Value.Op == ir.Trim {
			for axis, size := range in.Integers(output.Value.Args[1])[:len(shape)-1] {
				shape[1+axis].Size = int(size)
			}
		}
		result := safetensors.FromFloats(output.To.Name, shape.Sizes(), narrowed(in.Value(output.Value)))
		if output.To.Type.IsInteger() {
			result = integers(result.Name, data.DType(output.To), in.Integers(output.Value)...)
			result.Shape = shape.Sizes()
		}
		outputs = append(outputs, result)
	}
	return must(net.ToFile(outputs))
}

// execute is interpret through generated code.
func execute(t *testing.T, net *Net, inputs []safetensors.Tensor) []safetensors.Tensor {
	t.Helper()
	inputs = must(net.FromFile(inputs))
	set := data.NewSet(net.Model.Inputs)
	for i, v := range net.Model.Inputs {
		input := named(t, inputs, v.Name)
		for row := range slices.Chunk(narrowed(elements(input)), ir.Dims(input.Shape[1:]...).Len()) {
			copy(set[i].AddRow(input.Shape[1:]), row)
		}
		for k := 0; v.Type.IsInteger() && k < len(set[i].Values); k++ {
			set[i].SetInteger(k, input.IntegerAt(k))
		}
	}
	file := must(weights.InMemory("", net.Weights, net.Model))
	e, err := engine.Start(file.Model, engine.Options{Weights: file})
	if err != nil {
		t.Fatalf("%v\n%s", err, net.Source)
	}
	defer e.Close()
	var outputs []safetensors.Tensor
	for predictions, err := range e.Predictions(must(e.Store(set))) {
		for _, column := range must(predictions, err)[:len(net.Model.Outputs)] {
			outputs = append(outputs, safetensors.Tensor{
				Name: column.Variable.Name, DType: data.DType(column.Variable), Shape: append([]int{column.Rows()}, column.Shape(0)...), Data: column.Bytes(),
			})
		}
	}
	return must(net.ToFile(outputs))
}
