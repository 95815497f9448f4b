package export

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/netc/netc/internal/onnx/onnxpb"
	"github.com/netc/netc/ir"
)

// elementTypes makes classes int64, which is what engines index with.
var elementTypes = [...]onnxpb.TensorProto_DataType{
	ir.Float: onnxpb.TensorProto_FLOAT, ir.Int: onnxpb.TensorProto_INT64, ir.Bool: onnxpb.TensorProto_BOOL,
}

// sources returns the values that must exist before v, or within it.
func (v *value) sources() []*value {
	if v.loop == nil {
		return v.inputs
	}
	return slices.Concat(v.inputs, v.loop.results)
}

// inOrder returns the roots and all that they need, each after its sources.
func inOrder(roots []*value) (values []*value) {
	seen := map[*value]bool{}
	var visit func(v *value)
	visit = func(v *value) {
		if !seen[v] {
			seen[v] = true
			for _, source := range v.sources() {
				visit(source)
			}
			values = append(values, v)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return values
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
	for _, v := range slices.Backward(inOrder(roots)) {
		if need(v.inputs, homes[v]); v.loop != nil {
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
	for _, v := range inOrder(roots) {
		switch {
		case e.homes[v] != l, v.op == given, v.op == omitted, v.op == scanned:
		case v.op == constant, v.op == weight:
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
	case v.op == weight:
		t.RawData, _ = binary.Append(nil, binary.LittleEndian, v.weights) // numbers never fail
	case v.kind == ir.Float:
		t.FloatData = convert[float32](v.numbers)
	case v.kind == ir.Int:
		t.Int64Data = convert[int64](v.numbers)
	default:
		t.Int32Data = convert[int32](v.numbers)
	}
	return t
}

func intAttribute(name string, i int) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INT.Enum(), I: new(int64(i))}
}

func intsAttribute(name string, list []int) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_INTS.Enum(), Ints: convert[int64](list)}
}

func floatAttribute(name string, f float64) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_FLOAT.Enum(), F: new(float32(f))}
}

func stringAttribute(name, s string) *onnxpb.AttributeProto {
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_STRING.Enum(), S: []byte(s)}
}
