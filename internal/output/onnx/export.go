// Package onnx writes a model as ONNX.
//
// It translates primitives, so it knows no layer. Contractions and reductions whose index maps slide windows
// become convolutions and pools, and a last pass gathers elementary operators into Softmax and its like.
//
//	the ONNX graph      value.go, size.go, attribute.go
//	each primitive      translate.go gives a tensor.go for it, by elementwise.go, view.go, place.go, reduce.go, contract.go or scan.go
//	special cases       window.go, integer.go, quantise.go, stored.go
//	the last pass       fuse.go, with pattern.go, cells.go and fold.go
//	the file            encode.go, metadata.go
package onnx

import (
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/onnxpb"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes"
)

type version struct{ opset, ir int64 }

var (
	usualVersion   = version{20, 9}  // ONNX 1.15, the first to have Gelu
	fewBitsVersion = version{21, 10} // ONNX 1.16, the first to have blocks, and codes of 4 and 16 bits
)

const producer = "netc"

// Wrote reports whether content is an ONNX file that came from Model.
func Wrote(content []byte) bool {
	var file onnxpb.ModelProto
	return proto.Unmarshal(content, &file) == nil && file.GetProducerName() == producer
}

// Signature returns what the ONNX form of a model takes and gives, in order. A stream's state comes last in both,
// unless it has a history: then the form is that of Predict.
func Signature(model *ir.Model) (inputs []*ir.Variable, outputs []ir.Assign) {
	if s := model.Stream; s != nil && model.Lengths.Context() < 0 {
		return slices.Concat(model.Inputs, s.State), slices.Concat(s.Outputs, s.Next)
	}
	return model.Inputs, model.Outputs
}

// Model returns the ONNX form of a model's prediction, given the values of its weights.
func Model(model *ir.Model, weights map[*ir.Variable][]float32) (*onnxpb.ModelProto, error) {
	inputs, outputs := Signature(model)
	program := passes.Canonical(readingWeights(ir.Program{{Assigns: outputs}}, model.Stored).RankByPairs())
	for _, n := range program.Nodes() {
		if err := untranslatable(n); err != nil {
			return nil, err
		}
	}
	t := newTranslator(inputs, model.Lengths)
	t.declareWeights(model, weights)
	t.cycles = findCycles(program.Nodes())
	results := each(program.Roots(), func(n *ir.Node) *value { return t.natural(t.tensor(n)) })
	t.fuse(results)

	needed := usualVersion
	if t.needsFewBits {
		needed = fewBitsVersion
	}
	file := &onnxpb.ModelProto{
		IrVersion: &needed.ir, OpsetImport: []*onnxpb.OperatorSetIdProto{{Domain: new(""), Version: &needed.opset}},
		ProducerName: new(producer), DocString: &model.Doc, Graph: t.graph(model, results),
	}
	file.MetadataProps = metadata(model, file.Graph)
	if bytes := proto.Size(file); bytes >= math.MaxInt32 {
		return nil, fmt.Errorf("the model would take %d bytes, and an ONNX file holds less than 2 GiB", bytes)
	}
	return file, nil
}
