package weights

import (
	"maps"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/rounding"
	"github.com/netc/netc/runtime/safetensors"
)

// This file compiles a net for the types in which a file stores its weights.

// SchemeOf returns the scheme that a model has been compiled for.
func SchemeOf(model *ir.Model) safetensors.Scheme {
	scheme, _ := safetensors.ParseScheme(model.Stored.Metadata) // a scheme has written it
	return scheme
}

// InMemory is Read for weights that netc has just made for the net, and so need no check.
func InMemory(path string, content []byte, model *ir.Model) (*File, error) {
	file := &File{Path: path, Content: content}
	var err error
	file.Model, err = file.compile(model, takeAll)
	return file, err
}

// ForTraining returns the net as it trains from the file: with rounding in the loop for the weights that are integers there.
// Floats of 16 bits train in float32, and so do the layers that start fresh, for which the file's scales mean nothing.
func (f *File) ForTraining(model *ir.Model, fresh []string) (*ir.Model, error) {
	return f.compile(model, func(name string, s *safetensors.Storage) bool {
		isFresh := slices.ContainsFunc(fresh, func(layer string) bool { return strings.HasPrefix(name+".", layer+".") })
		return s.Type.IsInteger() && !isFresh
	})
}

// choice says whether a net is to be compiled for the way in which a file stores a weight.
type choice func(name string, s *safetensors.Storage) bool

func takeAll(string, *safetensors.Storage) bool { return true }

func (f *File) compile(model *ir.Model, takes choice) (compiled *ir.Model, err error) {
	parsed, err := safetensors.Parse(f.Content)
	if err == nil {
		compiled, err = compileFor(model, parsed, takes)
	}
	if err != nil {
		return nil, inFile(f.Path, err)
	}
	return compiled, nil
}

func compileFor(model *ir.Model, file *safetensors.File, takes choice) (*ir.Model, error) {
	names := make([]string, len(model.Weights))
	for i, v := range model.Weights {
		names[i] = v.Name
	}
	file.MatchNames(names)
	scheme, err := file.Scheme()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(scheme.Weights, func(name string, s *safetensors.Storage) bool { return !takes(name, s) })
	return rounding.Apply(model, scheme)
}
