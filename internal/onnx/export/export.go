// Package export writes a model as ONNX.
//
// It translates primitives, so it knows no layer. Contractions and reductions whose index maps slide windows
// become convolutions and pools, and a last pass gathers elementary operators into Softmax and its like.
package export

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/onnx/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
)

// The versions of ONNX 1.15, the first to have Gelu.
const (
	opset     = 20
	irVersion = 9
)

const producer = "netc"

// Wrote reports whether content is an ONNX file that came from Model.
func Wrote(content []byte) bool {
	var file onnxpb.ModelProto
	return proto.Unmarshal(content, &file) == nil && file.GetProducerName() == producer
}

// Signature returns what the ONNX form of a model takes and gives, in order. A stream's state comes last in both.
func Signature(model *ir.Model) (inputs []*ir.Variable, outputs []ir.Assign) {
	if s := model.Stream; s != nil {
		return slices.Concat(model.Inputs, s.State), slices.Concat(s.Outputs, s.Next)
	}
	return model.Inputs, model.Outputs
}

// Model returns the ONNX form of a model's prediction, given the values of its weights.
func Model(model *ir.Model, weights map[*ir.Variable][]float32) (*onnxpb.ModelProto, error) {
	inputs, outputs := Signature(model)
	program := passes.Canonical(ir.Program{{Assigns: outputs}})
	for _, n := range program.Nodes() {
		if err := untranslatable(n); err != nil {
			return nil, err
		}
	}
	t := newTranslator(inputs, weights)
	t.cycles = findCycles(program.Nodes())
	results := each(program.Roots(), func(n *ir.Node) *value { return t.natural(t.tensor(n)) })
	t.fuse(results)

	file := &onnxpb.ModelProto{
		IrVersion: new(int64(irVersion)), OpsetImport: []*onnxpb.OperatorSetIdProto{{Domain: new(""), Version: new(int64(opset))}},
		ProducerName: new(producer), DocString: &model.Doc, Graph: t.graph(model, results),
	}
	metadata := model.Metadata()
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		file.MetadataProps = append(file.MetadataProps, &onnxpb.StringStringEntryProto{Key: &key, Value: new(metadata[key])})
	}
	if bytes := proto.Size(file); bytes >= math.MaxInt32 {
		return nil, fmt.Errorf("the model would take %d bytes, and an ONNX file holds less than 2 GiB", bytes)
	}
	return file, nil
}

func newTranslator(inputs []*ir.Variable, weights map[*ir.Variable][]float32) *translator {
	t := &translator{
		builder:   &builder{known: map[string]*value{}, bases: map[ir.Base]*value{}},
		variables: map[*ir.Variable]*value{}, tensors: map[*ir.Node]tensor{},
	}
	for _, v := range inputs {
		input := t.fresh(value{op: given, name: v.Name, kind: v.Type, changes: eachCall})
		for axis, d := range v.Shape {
			if base := d.Symbol.Base; d.Symbol == base.Symbol() && t.bases[base] == nil {
				span := []*onnxpb.AttributeProto{intAttribute("start", axis), intAttribute("end", axis+1)}
				t.bases[base] = t.intern(value{op: "Shape", kind: ir.Int, dims: []size{one}, inputs: of(input), attributes: span})
			}
		}
		t.variables[v] = input
	}
	for _, v := range inputs {
		t.variables[v].dims = t.sizes(v.Shape)
	}
	for i, setting := range ir.LengthSettings {
		if length := t.bases[ir.FirstLength+ir.Base(i)]; length != nil {
			t.variables[setting] = t.cast(length, ir.Float)
		}
	}
	for v, values := range weights {
		t.variables[v] = t.fresh(value{op: weight, name: v.Name, dims: t.sizes(v.Shape), weights: values})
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
		if v := results[k]; v.name != "" || v.op == constant {
			results[k] = identity(v)
		}
		results[k].name = output.To.Name
		graph.Output = append(graph.Output, declare(e.describe(results[k]), output.To, model.Lengths))
	}
	for _, v := range model.Weights {
		e.name(t.variables[v])
	}
	e.homes = findHomes(results)
	e.fill(graph, results, nil)
	return graph
}

// declare adds to the description of an input or output its comment, and the names of its run-time sizes.
func declare(info *onnxpb.ValueInfoProto, v *ir.Variable, lengths []ir.Length) *onnxpb.ValueInfoProto {
	batch := "batch"
	for slices.ContainsFunc(lengths, func(l ir.Length) bool { return l.Name == batch }) {
		batch += "_"
	}
	for axis, dim := range info.Type.GetTensorType().Shape.Dim {
		if s := v.Shape[axis].Symbol; s == ir.BatchSize {
			dim.Value = &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: batch}
		} else if s != ir.Static {
			dim.Value = &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: s.Format(lengths[s.Base-ir.FirstLength].Name)}
		}
	}
	info.DocString = &v.Doc
	return info
}
