package ir

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Image says how a picture becomes an input of the shape [channels, height, width].
type Image struct {
	Resize    int     // the shorter side before the centre is cropped; 0 for just enough to cover the shape
	Stretch   bool    // resize to the shape, and crop nothing
	Low, High float64 // what black and white become
}

// String spells the conversion as the source does.
func (i *Image) String() string {
	size := ""
	if i.Resize > 0 {
		size = fmt.Sprintf("resize: %d, ", i.Resize)
	}
	return fmt.Sprintf("image(%scrop: %t, range: [%v, %v])", size, !i.Stretch, i.Low, i.High)
}

// Statistic is a buffer that holds the mean of a value over the training examples, or NaN until that is known.
type Statistic struct {
	To    *Variable
	Value *Node // for each example, in prediction mode
	Pass  int   // over the examples, from 1; it reads only the statistics of earlier passes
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
		if names = append(names, e.Name); e.Name == name {
			return &Model{Name: m.Name, Doc: e.Doc, Lengths: m.Lengths, Inputs: e.Inputs, Weights: m.Weights, Outputs: e.Outputs}, nil
		}
	}
	if names == nil {
		return nil, fmt.Errorf("net %s has no entry statement", m.Name)
	}
	return nil, fmt.Errorf("net %s has no entry %s, only %s", m.Name, name, strings.Join(names, ", "))
}

// Metadata returns what the weights mean nothing without, for their file to record.
func (m *Model) Metadata() map[string]string {
	metadata := map[string]string{}
	for _, v := range slices.Concat(m.Inputs, m.Targets) {
		if v.Names != nil {
			names, _ := json.Marshal(v.Names) // strings never fail
			metadata["netc.classes."+v.Name] = string(names)
		}
		if v.Image != nil {
			metadata["netc.image."+v.Name] = v.Image.String()
		}
	}
	for statistic, names := range m.Columns() {
		metadata["netc.columns."+statistic.Name] = strings.Join(names, ", ")
	}
	return metadata
}

// Assigned returns the variables that some assignments set.
func Assigned(assigns []Assign) []*Variable {
	variables := make([]*Variable, len(assigns))
	for i, assign := range assigns {
		variables[i] = assign.To
	}
	return variables
}

// Roots returns every value that some use of the model computes.
func (m *Model) Roots() []*Node {
	all := Program{{Assigns: m.Outputs}}
	if t := m.Training; t != nil {
		all = append(all, Stage{Assigns: t.Updates}, Stage{Assigns: t.Objectives}, Stage{Assigns: []Assign{{Value: m.Loss}, {Value: t.Loss}}})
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
