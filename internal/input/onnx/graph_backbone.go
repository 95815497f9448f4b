package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/netc/netc/internal/onnxpb"
)

// This file imports an image classifier without its last layer, for another to take that one's place.

// Features is a net with one image input and one output.
type Features struct {
	*Net
	AssumesImageNet bool // whether the mean and the scale of the pixels are a guess
}

// How most published classifiers take their pictures.
var (
	imageNetMean  = []float64{0.485, 0.456, 0.406}
	imageNetScale = []float64{0.229, 0.224, 0.225}
)

const imageNetSide = 224

// The operators of a last layer, and those that may follow it.
var (
	headOps      = []string{"Gemm", "MatMul", "Conv"}
	opsAfterHead = []string{"Add", "Softmax", "LogSoftmax", "Sigmoid", "Identity", "Reshape", "Flatten", "Squeeze", "Cast"}
)

// Backbone imports the model at a path up to its last layer, unless the options name an output.
// What they leave open about its input is taken to be as for ImageNet.
func Backbone(path string, o Options) (*Features, error) {
	saysPixels := o.Images != nil || o.Mean != nil || o.Scale != nil
	file, err := mapModel(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := parseModel(file.Bytes)
	if err == nil {
		err = o.settleBackbone(model.GetGraph())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	net, err := File(path, o)
	if err != nil {
		return nil, err
	}
	input := net.Model.Inputs[0]
	isFloatColour := input.Shape.Example()[0].Size == len(imageNetMean) && input.Image.High == 1
	if saysPixels || !isFloatColour {
		return &Features{Net: net}, nil
	}
	o.Mean, o.Scale = imageNetMean, imageNetScale
	net, err = File(path, o)
	return &Features{net, true}, err
}

func (o *Options) settleBackbone(g *onnxpb.GraphProto) error {
	inputs := slices.DeleteFunc(slices.Clone(g.GetInput()), func(v *onnxpb.ValueInfoProto) bool { return isStored(g, v.GetName()) })
	if len(inputs) != 1 {
		return fmt.Errorf("it must take just a picture, but its inputs are %q", namesOf(inputs))
	}
	if o.Outputs == nil {
		o.Outputs = featuresOf(g)
	}
	if len(o.Outputs) != 1 {
		return errors.New("name the one tensor that holds its features, with --output")
	}
	name := inputs[0].GetName()
	if o.Images == nil {
		o.Images = map[string]string{name: ""}
	}
	if o.Sizes != nil {
		return nil
	}
	for axis, dim := range inputs[0].GetType().GetTensorType().GetShape().GetDim() {
		if axis > 0 && dim.GetDimValue() <= 0 {
			o.Sizes = with(o.Sizes, fmt.Sprintf("%s:%d", name, axis), imageNetSide)
		}
	}
	return nil
}

func isStored(g *onnxpb.GraphProto, name string) bool {
	return slices.ContainsFunc(g.GetInitializer(), func(t *onnxpb.TensorProto) bool { return t.GetName() == name })
}

// featuresOf returns the tensor that a graph's last layer reads, or its outputs if none is a layer's scores.
func featuresOf(g *onnxpb.GraphProto) []string {
	outputs := namesOf(g.GetOutput())
	for _, output := range outputs {
		if features := beforeHead(g, output); features != "" {
			return []string{features}
		}
	}
	return outputs
}

// beforeHead follows scores back to the layer that gave them, and returns what that reads, or "".
func beforeHead(g *onnxpb.GraphProto, scores string) string {
	for _, n := range slices.Backward(g.GetNode()) {
		if !slices.Contains(n.GetOutput(), scores) {
			continue
		}
		computed := slices.DeleteFunc(slices.Clone(n.GetInput()), func(name string) bool { return isStored(g, name) })
		switch op := n.GetOpType(); {
		case len(computed) == 0, op == "Add" && len(computed) > 1:
			return ""
		case slices.Contains(headOps, op):
			return computed[0]
		case !slices.Contains(opsAfterHead, op):
			return ""
		}
		scores = computed[0]
	}
	return ""
}
