// Package weights finds, checks and saves the weights files of the netc command.
package weights

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// File is a weights file that has been checked.
type File struct {
	Path     string
	Content  []byte
	Metadata map[string]string // nil for an ONNX model's own weights
	Shards   []string          // the files that hold the tensors, if Path is an index
}

// Beside returns where a source's weights are unless the user says otherwise.
func Beside(source string) string {
	return strings.TrimSuffix(source, filepath.Ext(source)) + ".safetensors"
}

// Read reads a file and checks it against the net.
func Read(path string, model *ir.Model) (*File, error) {
	return read(path, func(file *safetensors.File) error { return file.Decode(blank(model), model.Metadata()) })
}

// ReadAny reads the weights of any net.
func ReadAny(path string) (*File, error) {
	return read(path, func(*safetensors.File) error { return nil })
}

// IsFromOtherSource reports whether the file records a source that is not known to be the model's.
func (f *File) IsFromOtherSource(model *ir.Model) bool {
	source := f.Metadata[safetensors.SourceKey]
	return source != "" && (model.Training == nil || source != model.Training.Source)
}

func read(path string, check func(*safetensors.File) error) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var shards []string
	if isIndex(path) {
		content, shards, err = joinShards(path, content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	parsed, err := safetensors.ParseWeights(content)
	if err == nil {
		err = check(parsed)
	}
	if err != nil {
		return nil, inFile(path, err)
	}
	return &File{Path: path, Content: content, Metadata: parsed.Metadata, Shards: shards}, nil
}

// inFile says which file an error is about.
func inFile(path string, err error) error {
	if torch, ok := errors.AsType[*safetensors.TorchError](err); ok {
		// The line that converts it must replace nothing.
		converted := Beside(path)
		for exists(converted) {
			converted = strings.TrimSuffix(converted, ".safetensors") + "-converted.safetensors"
		}
		torch.From, torch.To = shellescape.Quote(path), shellescape.Quote(converted)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Holds reports whether the file at path has weights in it: the net's own, or any that netc has trained.
func Holds(path string, model *ir.Model) bool {
	content, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	if file, err := safetensors.Parse(content); err == nil && file.Metadata[safetensors.VersionKey] != "" {
		return true
	}
	unchecked := blank(model)
	for i := range unchecked {
		unchecked[i].Domain = safetensors.Unchecked
	}
	return safetensors.DecodeWeights(content, unchecked, model.Metadata()) == nil
}

func decode(content []byte, model *ir.Model) ([]safetensors.Weight, error) {
	weights := blank(model)
	return weights, safetensors.DecodeWeights(content, weights, model.Metadata())
}

func blank(model *ir.Model) []safetensors.Weight {
	weights := make([]safetensors.Weight, len(model.Weights))
	for i, v := range model.Weights {
		domain := safetensors.DomainOf(v.Role == ir.Parameter, v.Init.Mean)
		weights[i] = safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Values: make([]float32, v.Shape.Len()), Domain: domain}
	}
	return weights
}
