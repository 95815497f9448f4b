package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Model is a checked net: what the front end hands to the rest of the compiler.
type Model struct {
	Name, Doc string
	Lengths   Lengths
	Inputs    []*Variable
	Targets   []*Variable
	Weights   []*Variable // parameters and buffers, in order of declaration
	Outputs   []Assign    // in prediction mode
	Loss      *Node       // a scalar in prediction mode, averaged over the batch; nil if the net has none
	Training  *Training   // nil if the net cannot be trained
	Stream    *Stream     // nil if the net carries no state

	Limits     []Limit
	Statistics []Statistic
	Entries    []*Entry
	Neurons    []Neuron

	Stored Stored
}

// Stored says how the weights file departs from float32. It is empty until the model is compiled for a file.
type Stored struct {
	// Codes has what prediction reads in place of each weight of few bits, and is Like it. Training reads the weight itself.
	Codes    map[*Variable]*Variable
	Decoded  map[*Node]*Variable // the weight that each node of prediction has just decoded
	Metadata map[string]string   // the file's descriptions
}

// PredictionWeights returns Weights, with its codes in place of each that has some.
func (m *Model) PredictionWeights() []*Variable {
	weights := make([]*Variable, len(m.Weights))
	for i, w := range m.Weights {
		weights[i] = cmp.Or(m.Stored.Codes[w], w)
	}
	return weights
}

// Stream is prediction that goes on from where the last call stopped. The state starts as zeros, and the caches empty.
type Stream struct {
	State   []*Variable // what the last call left: inputs with a batch axis and no other that varies
	Next    []Assign    // outputs, one for each of State
	Outputs []Assign    // to the variables of Model.Outputs
}

// Appends returns the values that the stream keeps in its caches.
func (s *Stream) Appends() []*Node {
	nodes := Program{{Assigns: s.Outputs}, {Assigns: s.Next}}.Nodes()
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n.Op != Append })
}

// Entry is a further way into a net, with the same weights.
type Entry struct {
	Name, Doc string
	Inputs    []*Variable
	Outputs   []Assign
}

// Entry returns an entry as a model that only predicts.
func (m *Model) Entry(name string) (*Model, error) {
	var names []string
	for _, e := range m.Entries {
		names = append(names, e.Name)
		if e.Name == name {
			return &Model{
				Name: m.Name, Lengths: m.Lengths, Weights: m.Weights, Stored: m.Stored,
				Doc: e.Doc, Inputs: e.Inputs, Outputs: e.Outputs,
			}, nil
		}
	}
	if names == nil {
		return nil, fmt.Errorf("net %s has no entry statement", m.Name)
	}
	return nil, fmt.Errorf("net %s has no entry %s, only %s", m.Name, name, strings.Join(names, ", "))
}

// Roots returns every value that some use of the model computes.
func (m *Model) Roots() []*Node {
	all := Program{{Assigns: m.Outputs}}
	if t := m.Training; t != nil {
		losses := []Assign{{Value: m.Loss}, {Value: t.Loss}}
		all = append(all, Stage{Assigns: t.Updates}, Stage{Assigns: t.Objectives}, Stage{Assigns: losses})
	}
	if s := m.Stream; s != nil {
		all = append(all, Stage{Assigns: s.Outputs}, Stage{Assigns: s.Next})
	}
	for _, e := range m.Entries {
		all = append(all, Stage{Assigns: e.Outputs})
	}
	roots := all.Roots()
	for _, s := range m.Statistics {
		roots = append(roots, s.Value)
	}
	return roots
}
