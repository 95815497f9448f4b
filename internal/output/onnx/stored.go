package onnx

import (
	"slices"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// This file writes weights of few bits as they are, each with the one operator that makes floats of it.

// readingWeights returns a program that reads each weight of few bits as floats, where it spelt out how to decode it.
func readingWeights(p ir.Program, stored ir.Stored) ir.Program {
	return p.Rewrite(func(g *ir.Graph, old *ir.Node, _ []*ir.Node) *ir.Node {
		if w := stored.Decoded[old]; w != nil {
			return g.Read(w)
		}
		return nil
	})
}

// declareWeights gives each weight of a model its value.
func (t *translator) declareWeights(model *ir.Model, values map[*ir.Variable][]float32) {
	byName := map[string][]float32{}
	for _, v := range model.Weights {
		byName[v.Name] = values[v]
		t.variables[v] = t.fresh(value{op: weight, name: v.Name, dims: t.sizes(v.Shape), weights: values[v]})
	}
	scheme := weights.SchemeOf(model)
	for _, v := range model.Weights {
		s, codes := scheme.Weights[v.Name], values[model.Stored.Codes[v]]
		switch {
		case s == nil:
		case !s.Type.IsInteger():
			if encoding, exists := halfTypes[s.Type]; exists { // any other stays the floats that it stands for
				halves := t.initializer(v.Name, encoding, s.Shape, s.Encode(values[v]).Data)
				t.variables[v] = t.cast(halves, ir.Float)
			}
		default:
			data := each(codes, func(code float32) byte { return byte(int(code)) })
			coded := safetensors.Coded{Storage: s, Data: data, Scales: byName[v.Name+safetensors.ScaleSuffix], Zeros: byName[v.Name+safetensors.ZeroSuffix]}
			if hasCodesAsZeros(coded) {
				t.variables[v] = t.dequantised(v.Name, coded)
			}
		}
	}
}

var halfTypes = map[safetensors.StoredType]onnxpb.TensorProto_DataType{
	safetensors.AsFloat16: onnxpb.TensorProto_FLOAT16, safetensors.AsBFloat16: onnxpb.TensorProto_BFLOAT16,
}

// carrier returns the type whose codes ONNX has for those of a stored one.
func carrier(t safetensors.StoredType) safetensors.Coding {
	if t.IsByte() {
		return safetensors.AsInt8.Coding()
	}
	return safetensors.AsInt4.Coding()
}

// hasCodesAsZeros reports whether each zero point is a code, as ONNX needs.
func hasCodesAsZeros(c safetensors.Coded) bool {
	codes := carrier(c.Type)
	return !slices.ContainsFunc(c.Zeros, func(zero float32) bool {
		return zero != float32(int(zero)) || int(zero) < codes.Least || int(zero) > codes.Greatest
	})
}

func (b *builder) initializer(name string, of onnxpb.TensorProto_DataType, shape []int, data []byte) *value {
	return b.fresh(value{op: encoded, name: name, kind: ir.Uint8, dims: b.sizes(ir.Dims(shape...)), encoding: of, data: data})
}

// codes returns an initializer of int8, or of int4 with each byte's first code in its lower half.
func (b *builder) codes(name string, t safetensors.StoredType, shape []int, codes []int8) *value {
	if carrier(t).Type == safetensors.AsInt8 {
		return b.initializer(name, onnxpb.TensorProto_INT8, shape, each(codes, func(code int8) byte { return byte(code) }))
	}
	b.needsFewBits = true
	data := make([]byte, (len(codes)+1)/2)
	for i, code := range codes {
		data[i/2] |= byte(code&0xf) << (i % 2 * 4)
	}
	return b.initializer(name, onnxpb.TensorProto_INT4, shape, data)
}

// dequantised returns DequantizeLinear of a weight's codes.
func (b *builder) dequantised(name string, c safetensors.Coded) *value {
	var shape []int
	var attributes []*onnxpb.AttributeProto
	scales, zeros := c.Scales, c.Zeros
	switch {
	case c.Block > 0: // ONNX has a scale for each index of every other axis
		b.needsFewBits = true
		shape = with(c.Shape, c.Along, c.Shape[c.Along]/c.Block)
		scales = stretched(scales, c.ScaleShape(), shape)
		zeros = stretched(zeros, c.ScaleShape(), shape)
		attributes = append(attributes, intAttribute("axis", c.Along), intAttribute("block_size", c.Block))
	case c.Axis != safetensors.NoAxis:
		shape = []int{len(scales)}
		attributes = append(attributes, intAttribute("axis", c.Axis))
	}
	if zeros == nil { // ONNX Runtime's optimiser takes the type of the codes from it
		zeros = make([]float32, len(scales))
	}
	codes := b.codes(name, c.Type, c.Shape, c.Codes())
	inputs := of(codes,
		b.fresh(value{op: weight, name: name + safetensors.ScaleSuffix, dims: b.sizes(ir.Dims(shape...)), weights: scales}),
		b.codes(name+safetensors.ZeroSuffix, c.Type, shape, each(zeros, func(zero float32) int8 { return int8(zero) })))
	return b.intern(value{op: "DequantizeLinear", dims: codes.dims, inputs: inputs, attributes: attributes})
}

// stretched repeats the elements of a tensor, if it has any, along its axes of length 1.
func stretched(values []float32, from, to []int) []float32 {
	inner := 1
	for axis := len(to) - 1; axis >= 0 && values != nil; axis-- {
		var repeated []float32
		for run := range slices.Chunk(values, inner) {
			repeated = append(repeated, slices.Repeat(run, to[axis]/from[axis])...)
		}
		values = repeated
		inner *= to[axis]
	}
	return values
}
