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
	Shards   []string          // the files that hold the tensors, if Content is not that of Path
	Model    *ir.Model         // the net as it computes with these weights; nil if they may be of any net
}

// Beside returns where a source's weights are unless the user says otherwise.
func Beside(source string) string {
	return strings.TrimSuffix(source, filepath.Ext(source)) + ".safetensors"
}

// Read reads a file and checks it against the net.
func Read(path string, model *ir.Model) (*File, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	return file.checkFor(model)
}

// ReadAny reads the weights of any net.
func ReadAny(path string) (*File, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	return file.check(func(*safetensors.File) error { return nil })
}

func (f *File) checkFor(model *ir.Model) (*File, error) {
	return f.check(func(parsed *safetensors.File) (err error) {
		f.Model, err = compileFor(model, parsed, takeAll)
		if err == nil {
			_, err = parsed.Match(describe(f.Model), model.Metadata())
		}
		return err
	})
}

// IsFromOtherSource reports whether the file records a source that is not known to be the model's.
func (f *File) IsFromOtherSource(model *ir.Model) bool {
	source := f.Metadata[safetensors.SourceKey]
	return source != "" && (model.Training == nil || source != model.Training.Source)
}

// open returns a file that has yet to be checked.
func open(path string) (*File, error) {
	if isIndex(path) {
		return join([]Part{{Path: path}})
	}
	file, err := runtime.MapOpened(os.Open(path)) // until netc ends
	if err != nil {
		return nil, err
	}
	return &File{Path: path, Content: file.Bytes}, nil
}

// check parses the content, and shows it to a further test.
func (f *File) check(test func(*safetensors.File) error) (_ *File, err error) {
	var parsed *safetensors.File
	runtime.Unchanging(f.Content).ReadThrough(func() {
		parsed, err = safetensors.ParseWeights(f.Content)
		if err == nil {
			err = test(parsed)
		}
	})
	if err != nil {
		return nil, inFile(f.Path, err)
	}
	f.Metadata = parsed.Metadata
	return f, nil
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
