package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/netc/netc/internal/dag"
	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
)

var elementTypes = [...]onnxpb.TensorProto_DataType{
	ir.Float: onnxpb.TensorProto_FLOAT, ir.Bool: onnxpb.TensorProto_BOOL,
	ir.Int8: onnxpb.TensorProto_INT8, ir.Int16: onnxpb.TensorProto_INT16, ir.Int: onnxpb.TensorProto_INT32, ir.Int64: onnxpb.TensorProto_INT64,
	ir.Uint8: onnxpb.TensorProto_UINT8, ir.Uint16: onnxpb.TensorProto_UINT16, ir.Uint32: onnxpb.TensorProto_UINT32, ir.Uint64: onnxpb.TensorProto_UINT64,
}

// findHomes says which values belong in the body of a Scan: those that change with each step, and the constants
// that nothing else needs, because ONNX Runtime fails when it folds a constant from outside into a convolution.
func findHomes(roots []*value) map[*value]*loop {
	homes := map[*value]*loop{}
	need := func(values []*value, in *loop) {
		for _, v := range values {
			if other, isNeeded := homes[v]; isNeeded && other != in || v.changes == eachCall {
				homes[v] = nil
			} else {
				homes[v] = in
			}
		}
	}
	need(roots, nil)
	for _, v := range slices.Backward(dag.Ordered(roots, (*value).sources)) {
		need(v.inputs, homes[v])
		if v.loop != nil {
			need(v.loop.results, v.loop)
		}
	}
	return homes
}

// encoder writes values as graphs. All of a file's values share one space of names.
type encoder struct {
	names map[*value]string
	taken map[string]int // how many values have asked for each name
	homes map[*value]*loop
}

func (e *encoder) name(v *value) string {
	if e.names[v] == "" && v.op != omitted {
		e.names[v] = e.unique(cmp.Or(v.name, v.op))
	}
	return e.names[v]
}

func (e *encoder) unique(wish string) string {
	name := wish
	for e.taken[name] > 0 {
		name = fmt.Sprint(wish, "_", e.taken[wish])
		e.taken[wish]++
	}
	e.taken[name]++
	return name
}

// fill writes what the roots need into a graph, which is the body of a loop or, without one, the main graph.
func (e *encoder) fill(graph *onnxpb.GraphProto, roots []*value, l *loop) {
	for _, v := range dag.Ordered(roots, (*value).sources) {
		switch {
		case e.homes[v] != l, v.op == given, v.op == omitted, v.op == scanned:
		case v.op == constant, v.op == weight, v.op == encoded:
			graph.Initializer = append(graph.Initializer, e.initializer(v))
		default:
			graph.Node = append(graph.Node, e.node(v))
		}
	}
}

func (e *encoder) node(v *value) *onnxpb.NodeProto {
	node := &onnxpb.NodeProto{OpType: &v.op, Input: each(v.inputs, e.name), Name: new(e.name(v)), Attribute: v.attributes}
	if v.loop == nil {
		node.Output = []string{e.name(v)}
		return node
	}
	for range v.loop.states {
		node.Output = append(node.Output, e.unique("last_state"))
	}
	node.Output = append(node.Output, each(v.loop.outputs, e.name)...)
	node.Attribute = []*onnxpb.AttributeProto{
		intAttribute("num_scan_inputs", len(v.inputs)-v.loop.states),
		{Name: new("body"), Type: onnxpb.AttributeProto_GRAPH.Enum(), G: e.body(v.loop)},
	}
	return node
}

func (e *encoder) body(l *loop) *onnxpb.GraphProto {
	// A body must compute each of its results itself, and under a name of its own.
	results := each(l.results, func(v *value) *value {
		v = identity(v)
		e.homes[v] = l
		return v
	})
	graph := &onnxpb.GraphProto{Name: new(e.unique("step")), Input: each(l.parameters, e.describe), Output: each(results, e.describe)}
	e.fill(graph, results, l)
	return graph
}

func identity(v *value) *value {
	return &value{op: "Identity", inputs: of(v), kind: v.kind, dims: v.dims, changes: v.changes}
}

// describe gives a value's type, and those of its sizes that are fixed.
func (e *encoder) describe(v *value) *onnxpb.ValueInfoProto {
	dims := each(v.dims, func(s size) *onnxpb.TensorShapeProto_Dimension {
		if !s.isFixed() {
			return &onnxpb.TensorShapeProto_Dimension{}
		}
		return &onnxpb.TensorShapeProto_Dimension{Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: int64(s.factor)}}
	})
	described := &onnxpb.TypeProto_Tensor{ElemType: new(int32(elementTypes[v.kind])), Shape: &onnxpb.TensorShapeProto{Dim: dims}}
	return &onnxpb.ValueInfoProto{Name: new(e.name(v)), Type: &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: described}}}
}

func (e *encoder) initializer(v *value) *onnxpb.TensorProto {
	t := &onnxpb.TensorProto{
		Name: new(e.name(v)), DataType: new(int32(elementTypes[v.kind])),
		Dims: each(v.dims, func(s size) int64 { return int64(s.factor) }),
	}
	switch {
	case v.op == encoded:
		t.DataType = new(int32(v.encoding))
		t.RawData = v.data
	case v.op == weight:
		t.RawData, _ = binary.Append(nil, binary.LittleEndian, v.weights) // numbers never fail
	case v.kind == ir.Float:
		t.FloatData = convert[float32](v.numbers)
	case v.kind == ir.Int64:
		t.Int64Data = convert[int64](v.numbers)
	default:
		t.Int32Data = convert[int32](v.numbers)
	}
	return t
}

// graph writes the main graph. Where names clash, inputs keep theirs before outputs, and those before weights.
func (t *translator) graph(model *ir.Model, results []*value) *onnxpb.GraphProto {
	e := &encoder{names: map[*value]string{}, taken: map[string]int{}}
	graph := &onnxpb.GraphProto{Name: &model.Name}
	inputs, outputs := Signature(model)
	for _, v := range inputs {
		graph.Input = append(graph.Input, declare(e.describe(t.variables[v]), v, model.Lengths))
	}
	for k, output := range outputs {
		results[k] = t.cast(results[k], declaredType(output.To))
		if v := results[k]; v.name != "" || v.op == constant {
			results[k] = identity(v)
		}
		results[k].name = output.To.Name
		graph.Output = append(graph.Output, declare(e.describe(results[k]), output.To, model.Lengths))
	}
	for _, v := range dag.Ordered(results, (*value).sources) {
		if v.op == weight || v.op == encoded {
			e.name(v)
		}
	}
	e.homes = findHomes(results)
	e.fill(graph, results, nil)
	return graph
}

// declare adds to the description of an input or output its comment, and the names of its run-time sizes.
func declare(info *onnxpb.ValueInfoProto, v *ir.Variable, lengths ir.Lengths) *onnxpb.ValueInfoProto {
	batch := "batch"
	for slices.ContainsFunc(lengths, func(l ir.Length) bool { return l.Name == batch }) {
		batch += "_"
	}
	for axis, dim := range info.Type.GetTensorType().Shape.Dim {
		if s := v.Shape[axis].Symbol; s == ir.BatchSize {
			dim.Value = &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: batch}
		} else if s != ir.Static {
			dim.Value = &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: lengths.Format(v.Shape[axis])}
		}
	}
	info.DocString = &v.Doc
	return info
}
