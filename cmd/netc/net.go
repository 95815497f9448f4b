package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
	"github.com/netc/netc/runtime/atomicfile"
)

// net is the MODEL argument of a command.
type net struct {
	*ir.Model           // compiled for the command's weights, once it has read them
	declared  *ir.Model // as the source has it
	source    string
	stem      string   // the path of what is written beside the source, less the extension
	used      []string // the files that the command reads, and so must not write

	ownWeights func() (*weights.File, error) // of an ONNX model or a folder; otherwise nil

	// For an ONNX model, these convert the tensors of a safetensors data file from the names and shapes that the
	// model declares to those of the net, and the net's predictions back. Otherwise they are nil.
	fromFile, toFile data.Adapter

	undeclared func(*data.Medium) error // explains pictures or sounds that an ONNX model is not known to take; otherwise nil
}

// onNet completes a command whose one argument is a net.
func onNet(command *cobra.Command, action func(*net) error) *cobra.Command {
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one .net file, .onnx file or Hugging Face folder, but was given %d arguments", command.Name(), len(args))
		}
		return nil
	}
	options := foreignFlags(command)
	command.RunE = failing(func(args []string) error {
		n, err := loadNet(args[0], options)
		if err != nil {
			return err
		}
		return action(n)
	})
	return command
}

func isSource(path string) bool { return strings.EqualFold(filepath.Ext(path), ".net") }

func stemOf(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func loadNet(source string, options foreignOptions) (*net, error) {
	if err := options.checkApply(source); err != nil {
		return nil, err
	}
	switch {
	case isFolder(source):
		return options.folder.load(source)
	case isONNX(source):
		return options.onnx.load(source)
	case !isSource(source):
		return nil, fmt.Errorf("%s: the model must be a .net file, an .onnx file or a Hugging Face folder", source)
	}
	model, err := elaborate.File(source)
	return &net{Model: model, declared: model, source: source, stem: stemOf(source), used: []string{source}}, err
}

func (n *net) checkTrainable() error {
	if n.Training == nil && n.ownWeights != nil {
		return fmt.Errorf("%s has no loss; add one such as --loss mse, or write one into the source that `netc import` gives", n.source)
	}
	if n.Training == nil {
		return fmt.Errorf("%s cannot be trained: it needs a loss that depends on a parameter that is not frozen", n.source)
	}
	return nil
}

// optionalWeights reads the given file or, if path is empty, a foreign model's own or those beside the source, if any,
// and compiles the net for their types.
// Only a file that the user names may be from a source that gave its weights another meaning.
func (n *net) optionalWeights(path string) (*weights.File, error) {
	isNamed := path != ""
	if !isNamed && n.ownWeights != nil {
		file, err := n.ownWeights()
		if err == nil {
			n.uses(file)
			n.Model = file.Model
		}
		return file, err
	}
	if !isNamed {
		path = weights.Beside(n.source)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
	}
	file, err := weights.Read(path, n.declared)
	if err != nil {
		return nil, err
	}
	n.uses(file)
	n.Model = file.Model
	switch change := file.CheckSource(n.source, n.declared); {
	case change != nil && !isNamed:
		return nil, fmt.Errorf("%s was not trained from %s as it is: %w\n"+
			"train the net again, undo the change, or use the weights all the same with --weights %s", path, n.source, change, shellescape.Quote(path))
	case change != nil && n.Training != nil:
		fmt.Fprintf(os.Stderr, "netc: %s was not trained from %s as it is: %v\n", path, n.source, change)
	}
	return file, nil
}

// uses keeps the command from writing over weights that it reads.
func (n *net) uses(file *weights.File) {
	n.used = append(append(n.used, file.Path), file.Shards...)
}

// requiredWeights is optionalWeights for commands whose results would mean nothing for an untrained net.
func (n *net) requiredWeights(path string) (*weights.File, error) {
	file, err := n.optionalWeights(path)
	if file == nil && err == nil && !n.isFullySpecified() {
		err = fmt.Errorf("%s does not exist; run `netc train` first, or give --weights", weights.Beside(n.source))
	}
	return file, err
}

// isFullySpecified reports whether the source gives every weight its value, and no training is meant to change it.
func (n *net) isFullySpecified() bool {
	return n.Training == nil && !slices.ContainsFunc(n.Weights, func(v *ir.Variable) bool {
		drawn := v.Init.Uniform != 0 || v.Init.Normal != 0
		return drawn && (v.Init.Values == nil || slices.ContainsFunc(v.Init.Values, math.IsNaN))
	})
}

// openData starts to read the files that a repeated flag names. They stay open until netc ends.
func (n *net) openData(arguments []string, need data.Need) (*data.Reader, error) {
	sources, err := data.ParseSources(arguments, slices.Concat(n.Inputs, n.Targets))
	if err != nil {
		return nil, err
	}
	for i, source := range sources {
		sources[i].Adapt = n.fromFile
		n.used = append(n.used, source.Path)
	}
	r, err := data.Open(sources, need)
	if cause, ok := errors.AsType[*data.UndeclaredError](err); ok && n.undeclared != nil {
		return nil, n.undeclared(cause.Medium)
	}
	if err != nil {
		return nil, err
	}
	r.Warn = func(message string) { fmt.Fprintln(os.Stderr, "netc:", message) }
	return r, nil
}

// checkOutput finds out, before any long work, whether a result can go to path without destroying what it is made from.
// An empty path stands for no file.
func (n *net) checkOutput(path string) error {
	if path == "" {
		return nil
	}
	for _, used := range n.used {
		if sameFile(path, used) {
			return fmt.Errorf("the result would replace %s, which it is made from; choose another file with --out", used)
		}
	}
	file, err := atomicfile.Create(path)
	if err == nil {
		file.Discard()
	}
	return err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
