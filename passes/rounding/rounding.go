// Package rounding compiles a model for a weights file of few bits. It spells the file's scheme in float arithmetic,
// so the interpreter defines the result, and later passes recognise the spelling and make it fast.
//
// Prediction decodes each weight from its codes. Training keeps float weights, rounds them in its forward pass,
// and passes gradients straight through.
package rounding

import (
	"fmt"
	"maps"
	"slices"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Apply returns the model as it computes with the weights of a scheme. It leaves the given model as it is,
// and shares its variables. The scales and the zero points become further buffers.
// It ignores a weight that the model lacks or has in another shape, which is for the caller to refuse.
func Apply(model *ir.Model, scheme safetensors.Scheme) (*ir.Model, error) {
	c := newCompiler(model, scheme)
	if err := c.checkPlaces(scheme); err != nil {
		return nil, err
	}
	if len(c.weights) == 0 && len(c.used.Roundings) == 0 {
		return model, nil
	}
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	c.result.Stored.Metadata = c.used.Metadata()
	c.rewritePrediction()
	if model.Training != nil {
		c.rewriteTraining()
	}
	return c.result, nil
}

// compiler builds the result, in one graph.
type compiler struct {
	*ir.Graph
	model, result *ir.Model
	used          safetensors.Scheme // the part of the scheme that concerns the model
	weights       map[*ir.Variable]*weight
	scales        map[string]*ir.Variable // of each static rounding
}

func newCompiler(model *ir.Model, scheme safetensors.Scheme) *compiler {
	result := *model
	result.Weights = slices.Clone(model.Weights)
	result.Stored.Codes = map[*ir.Variable]*ir.Variable{}
	c := &compiler{
		Graph: ir.NewGraph(), model: model, result: &result,
		used:    safetensors.Scheme{Weights: map[string]*safetensors.Storage{}, Roundings: map[string]safetensors.Rounding{}},
		weights: map[*ir.Variable]*weight{}, scales: map[string]*ir.Variable{},
	}
	for _, v := range model.Weights {
		s := scheme.Weights[v.Name]
		if s == nil || s.Type == safetensors.AsFloat32 || !slices.Equal(s.Shape, v.Shape.Sizes()) {
			continue
		}
		c.declareWeight(v, s)
		if s.Input != "" {
			c.declareRounding(s.Input, scheme.Roundings[s.Input])
		}
	}
	if len(scheme.Roundings) > 0 {
		for _, site := range Sites(PredictionRoots(model)) {
			if r, ok := scheme.Roundings[site.Name]; ok && site.Weight == nil {
				c.declareRounding(site.Name, r)
			}
		}
	}
	return c
}

// declareBuffer adds a tensor of the file to the result's weights.
func (c *compiler) declareBuffer(name string, shape []int, start float64) *ir.Variable {
	v := &ir.Variable{Name: name, Role: ir.Buffer, Shape: ir.Dims(shape...), Init: ir.Init{Mean: start}}
	c.result.Weights = append(c.result.Weights, v)
	return v
}

// checkPlaces refuses a rounding that would silently not happen.
func (c *compiler) checkPlaces(scheme safetensors.Scheme) error {
	isInput := map[string]bool{}
	for _, s := range scheme.Weights {
		isInput[s.Input] = true
	}
	for _, name := range slices.Sorted(maps.Keys(scheme.Roundings)) {
		if _, isUsed := c.used.Roundings[name]; !isUsed && !isInput[name] {
			return fmt.Errorf("the file rounds %q, which the net does not compute; run `netc quantize` again on the float weights", name)
		}
	}
	return nil
}

func (c *compiler) checkNames() error {
	isTaken := map[string]bool{}
	for _, v := range c.result.Weights {
		if isTaken[v.Name] {
			return fmt.Errorf("two tensors would be named %q", v.Name)
		}
		isTaken[v.Name] = true
	}
	return nil
}

// PredictionRoots returns every value that the model computes in prediction mode.
func PredictionRoots(model *ir.Model) []*ir.Node {
	predicting := *model
	predicting.Training = nil
	roots := predicting.Roots()
	if model.Loss != nil {
		roots = append(roots, model.Loss)
	}
	return roots
}

func (c *compiler) rewritePrediction() {
	roots := PredictionRoots(c.model)
	w := c.newRewriter(roots, false)
	w.copyAll(roots)
	m := c.result
	m.Stored.Decoded = map[*ir.Node]*ir.Variable{}
	for old, copied := range w.copies {
		if old.Op == ir.Read && c.weights[old.Var] != nil {
			m.Stored.Decoded[copied] = old.Var
		}
	}
	m.Outputs = w.assigns(m.Outputs)
	m.Loss = w.copies[m.Loss]
	if s := m.Stream; s != nil {
		m.Stream = &ir.Stream{State: s.State, Next: w.assigns(s.Next), Outputs: w.assigns(s.Outputs)}
	}
	m.Entries = slices.Clone(m.Entries)
	for i, e := range m.Entries {
		m.Entries[i] = &ir.Entry{Name: e.Name, Doc: e.Doc, Inputs: e.Inputs, Outputs: w.assigns(e.Outputs)}
	}
	m.Statistics = slices.Clone(m.Statistics)
	for i, s := range m.Statistics {
		m.Statistics[i].Value = w.copies[s.Value]
	}
	m.Neurons = nil // they are there to be drawn, which needs no weights
}

func (c *compiler) rewriteTraining() {
	t := *c.model.Training
	forward := append(ir.Program{{Assigns: t.Objectives}}.Roots(), t.Loss)
	w := c.newRewriter(forward, true)
	w.copyAll(append(ir.Program{{Assigns: t.Updates}}.Roots(), forward...))
	t.Loss = w.copies[t.Loss]
	t.Objectives = w.assigns(t.Objectives)
	t.Updates = slices.Clone(t.Updates)
	for i, update := range t.Updates {
		value := w.copies[update.Value]
		if stored := c.weights[update.To]; stored != nil {
			c.Origin = value.Origin
			value = stored.confine(c.Graph, value)
		}
		t.Updates[i].Value = value
	}
	c.result.Training = &t
}
