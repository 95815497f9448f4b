package onnx

import (
	"strconv"
	"strings"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/runtime/safetensors"
)

// build makes a model of lines such as these, in which a list has commas and no spaces:
//
//	input x batch,3
//	input k 2 INT64
//	ints shape -1,1
//	floats w 2,1 0.5,2
//	y = Reshape x shape allowzero=0
//	output y
func build(lines ...string) *onnxpb.ModelProto {
	g := &onnxpb.GraphProto{}
	for _, line := range lines {
		switch f := strings.Fields(line); f[0] {
		case "input":
			g.Input = append(g.Input, declaration(f[1], f[2], append(f, "FLOAT")[3]))
		case "output":
			g.Output = append(g.Output, &onnxpb.ValueInfoProto{Name: &f[1]})
		case "ints":
			g.Initializer = append(g.Initializer, &onnxpb.TensorProto{
				Name: &f[1], DataType: new(int32(onnxpb.TensorProto_INT64)), Dims: []int64{int64(len(parse[int64](f[2])))}, Int64Data: parse[int64](f[2]),
			})
		case "floats":
			g.Initializer = append(g.Initializer, &onnxpb.TensorProto{
				Name: &f[1], DataType: new(int32(onnxpb.TensorProto_FLOAT)), Dims: parse[int64](f[2]), FloatData: parse[float32](f[3]),
			})
		default:
			g.Node = append(g.Node, nodeOf(strings.Split(f[0], ","), f[2], f[3:]))
		}
	}
	return &onnxpb.ModelProto{Graph: g, OpsetImport: []*onnxpb.OperatorSetIdProto{{Version: new(int64(19))}}}
}

func parse[T int64 | float32](list string) []T {
	var numbers []T
	for item := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		if whole, err := strconv.ParseInt(item, 10, 64); err == nil {
			numbers = append(numbers, T(whole))
		} else {
			numbers = append(numbers, T(must(strconv.ParseFloat(item, 64))))
		}
	}
	return numbers
}

func declaration(name, sizes, dataType string) *onnxpb.ValueInfoProto {
	shape := &onnxpb.TensorShapeProto{}
	for size := range strings.SplitSeq(sizes, ",") {
		d := &onnxpb.TensorShapeProto_Dimension{Value: &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: size}}
		if n, err := strconv.ParseInt(size, 10, 64); err == nil {
			d.Value = &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: n}
		}
		shape.Dim = append(shape.Dim, d)
	}
	t := &onnxpb.TypeProto_Tensor{ElemType: new(onnxpb.TensorProto_DataType_value[dataType]), Shape: shape}
	return &onnxpb.ValueInfoProto{Name: &name, Type: &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: t}}}
}

func nodeOf(outputs []string, op string, words []string) *onnxpb.NodeProto {
	n := &onnxpb.NodeProto{OpType: &op, Output: outputs}
	for _, word := range words {
		name, text, isAttribute := strings.Cut(word, "=")
		if !isAttribute {
			n.Input = append(n.Input, word)
			continue
		}
		a := &onnxpb.AttributeProto{Name: &name}
		if strings.Contains(text, ",") {
			a.Ints = parse[int64](text)
		} else if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			a.I = &i
		} else {
			a.S = []byte(text)
		}
		n.Attribute = append(n.Attribute, a)
	}
	return n
}

func floats(name string, shape []int, values ...float32) []safetensors.Tensor {
	return []safetensors.Tensor{safetensors.FromFloats(name, shape, values)}
}
