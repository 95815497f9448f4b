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
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// File is a weights file that has been checked.
type File struct {
	Path     string
	Content  []byte
	Metadata map[string]string // nil for an ONNX model's own weights
	Shards   []string          // the files that hold the tensors, if Path is an index
	Model    *ir.Model         // the net as it computes with these weights; nil if they may be of any net
}

// Beside returns where a source's weights are unless the user says otherwise.
func Beside(source string) string {
	return strings.TrimSuffix(source, filepath.Ext(source)) + ".safetensors"
}

// Read reads a file and checks it against the net.
func Read(path string, model *ir.Model) (*File, error) {
	var compiled *ir.Model
	file, err := read(path, func(file *safetensors.File) (err error) {
		compiled, err = compileFor(model, file, takeAll)
		if err == nil {
			_, err = file.Match(describe(compiled), model.Metadata())
		}
		return err
	})
	if err == nil {
		file.Model = compiled
	}
	return file, err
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
	file, err := runtime.MapOpened(os.Open(path)) // until netc ends
	if err != nil {
		return nil, err
	}
	content := file.Bytes
	var shards []string
	if isIndex(path) {
		content, shards, err = joinShards(path, content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var parsed *safetensors.File
	runtime.Unchanging(content).ReadThrough(func() {
		parsed, err = safetensors.ParseWeights(content)
		if err == nil {
			err = check(parsed)
		}
	})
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
	return Scan(path, func(content []byte) error {
		if file, err := safetensors.Parse(content); err == nil && file.Metadata[safetensors.VersionKey] != "" {
			return nil
		}
		unchecked := describe(model)
		for i := range unchecked {
			unchecked[i].Domain = safetensors.Unchecked
		}
		_, err := match(content, unchecked, model)
		return err
	}) == nil
}

// match checks a file, and returns the tensor of each weight.
func match(content []byte, weights []safetensors.Weight, model *ir.Model) ([]safetensors.Tensor, error) {
	file, err := safetensors.ParseWeights(content)
	if err != nil {
		return nil, err
	}
	return file.Match(weights, model.Metadata())
}

// describe returns a model's weights without values.
func describe(model *ir.Model) []safetensors.Weight {
	scheme := SchemeOf(model)
	weights := make([]safetensors.Weight, len(model.Weights))
	for i, v := range model.Weights {
		domain := safetensors.DomainOf(v.Role == ir.Parameter, v.Init.Mean)
		weights[i] = safetensors.Weight{Name: v.Name, Shape: v.Shape.Sizes(), Domain: domain, Storage: scheme.Weights[v.Name]}
	}
	return weights
}
