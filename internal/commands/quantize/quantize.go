// Package quantize rounds a model's weights to few bits, and chooses how its products round their inputs.
//
// With examples it calibrates: one run of generated code measures the range of each tensor and how much an error in it
// matters, and each layer then gets the fastest form whose error is not worth removing.
package quantize

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Job is a model to quantise.
type Job struct {
	Model    *ir.Model     // as the source has it
	Weights  *weights.File // nil if the source gives them all
	To       safetensors.StoredType
	Examples data.Set // in a random order, with or without targets; nil for no calibration
	Threads  int
	Path     string // that the result will have
}

// MostExamples returns how many are worth reading: enough for a figure of accuracy, unless they are large.
func MostExamples(model *ir.Model) int {
	const mostRows, mostValues = 10_000, 1 << 24
	width := data.NewSet(model.Inputs).Width() + data.NewSet(ir.Assigned(model.Outputs)).Width()
	return min(max(mostValues/width, leastExamples), mostRows)
}

// Run returns the new weights, which it does not save, and how they compare.
func (j Job) Run() (*weights.File, report.Quantisation, error) {
	var result report.Quantisation
	widen, err := weights.Widener(j.Weights, j.Model)
	if err != nil {
		return nil, result, err
	}
	var float trial
	if j.Examples != nil {
		if float, err = j.try(j.Model, j.Weights); err != nil {
			return nil, result, err
		}
	}
	s := newSurvey(j.Model, widen)
	choices := s.plain(j.To)
	if _, calibrates := maxPrice[j.To.Coding().Bits]; calibrates && j.Examples != nil {
		if err := s.calibrate(engine.Options{Weights: j.Weights, Threads: j.Threads}, j.Examples, float.outputs); err != nil {
			return nil, result, fmt.Errorf("calibrating: %w", err)
		}
		choices = s.choose(j.To)
	}
	if j.Model.Lengths.Context() >= 0 {
		giveBytesBlocks(choices)
	}
	s.roundInBlocks(choices)
	file, err := j.encode(s, choices, widen)
	if err != nil {
		return nil, result, err
	}

	result = report.Quantisation{Path: j.Path, Layers: s.layers(choices), Float: float.Measures}
	if j.Examples != nil {
		rounded, err := j.try(file.Model, file)
		if err != nil {
			return nil, result, err
		}
		result.Examples = j.Examples.Rows()
		result.Rounded = rounded.Measures
		result.Error = relativeError(rounded.outputs, float.outputs)
	}
	for _, v := range j.Model.Weights {
		result.Float.Bytes += v.Shape.Len() * ir.Float.Size()
	}
	result.Rounded.Bytes = len(file.Content)
	return file, result, nil
}

// encode makes the weights file.
func (j Job) encode(s *survey, choices []choice, widen weights.Widen) (*weights.File, error) {
	scheme := safetensors.Scheme{Weights: map[string]*safetensors.Storage{}, Roundings: map[string]safetensors.Rounding{}}
	var tensors []safetensors.Tensor
	for i, g := range s.groups {
		c := choices[i]
		for k, grid := range c.grids {
			name := g.inputs[k].name
			scheme.Roundings[name] = grid.Rounding
			if !grid.IsDynamic {
				tensors = append(tensors, safetensors.FromFloats(name+safetensors.ScaleSuffix, nil, []float32{float32(grid.scale)}))
			}
		}
		for k, m := range g.matrices {
			storage := c.widths[k].Storage
			if storage.Type == safetensors.AsFloat32 {
				continue
			}
			if c.roundsInputOf(k) {
				storage.Input = g.inputs[0].name
			}
			coded, err := m.encode(&storage)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", m.Name, err)
			}
			scheme.Weights[m.Name] = &storage
			tensors = append(tensors, coded.Tensors(m.Name)...)
		}
	}
	for _, v := range j.Model.Weights {
		if scheme.Weights[v.Name] == nil {
			tensors = append(tensors, safetensors.FromFloats(v.Name, v.Shape.Sizes(), widen(v)))
		}
	}
	metadata := j.metadata()
	maps.Copy(metadata, scheme.Metadata())
	var content bytes.Buffer
	content.Grow(roomFor(tensors))
	if _, err := safetensors.EncodeTensors(&content, tensors, metadata); err != nil {
		return nil, err
	}
	return weights.InMemory(j.Path, content.Bytes(), j.Model)
}

// roomFor returns about the size of a file of some tensors, so that it need not be copied as it grows.
func roomFor(tensors []safetensors.Tensor) (size int) {
	const description = 1 << 10 // in the header
	for _, t := range tensors {
		size += len(t.Data) + description
	}
	return size
}

// metadata returns what the given file records of its source and its training, which holds for the new one too.
func (j Job) metadata() map[string]string {
	metadata := j.Model.Metadata()
	if j.Weights == nil {
		return metadata
	}
	maps.Copy(metadata, j.Weights.Metadata)
	delete(metadata, safetensors.ChecksumKey)
	for key := range j.Weights.Model.Stored.Metadata {
		delete(metadata, key)
	}
	return metadata
}

// layers describes the choices, with the weights in the model's order and then the other products that take bytes.
func (s *survey) layers(choices []choice) (layers []report.QuantisedLayer) {
	ofWeight := map[*ir.Variable]report.QuantisedLayer{}
	var computed []report.QuantisedLayer
	for i, g := range s.groups {
		c := choices[i]
		if g.matrices == nil && c.grids != nil {
			computed = append(computed, report.QuantisedLayer{Name: g.inputs[0].name, IsShort: c.grids[0].IsShort || c.grids[1].IsShort, Inputs: c.describeInputs()})
		}
		for k, m := range g.matrices {
			layer := report.QuantisedLayer{Name: m.Name, Type: string(c.widths[k].Type), IsShort: c.widths[k].IsShort}
			if c.roundsInputOf(k) {
				layer.Inputs = c.describeInputs()
			} else if m.products != nil {
				layer.Inputs = choice{}.describeInputs()
			}
			ofWeight[m.Variable] = layer
		}
	}
	for _, v := range s.model.Weights {
		if layer, ok := ofWeight[v]; ok {
			layers = append(layers, layer)
		}
	}
	return append(layers, computed...)
}
