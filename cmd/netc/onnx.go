package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/onnx/importer"
	"github.com/netc/netc/runtime/safetensors"
)

// onnxOptions holds the flags that settle what an ONNX model leaves open.
type onnxOptions struct {
	importer.Options
	command *cobra.Command
	flags   *pflag.FlagSet // those of the command that are for ONNX
}

func isONNX(path string) bool { return strings.EqualFold(filepath.Ext(path), ".onnx") }

func onnxFlags(command *cobra.Command) *onnxOptions {
	flags := pflag.NewFlagSet("onnx", pflag.ContinueOnError)
	flags.SortFlags = false
	o := &onnxOptions{command: command, flags: flags}
	flags.Var(assignments[int]{&o.Sizes, parseCount}, "dim", "ONNX: fix an open size, as `NAME=N` or INPUT:AXIS=N")
	flags.Var(assignments[int]{&o.Bounds, parseCount}, "bound", "ONNX: let each example choose an open size, up to `NAME=N`; a folder: context=N tokens")
	flags.Var(assignments[[]float64]{&o.Pins, parseNumbers}, "pin", "ONNX: make an input a constant, as `INPUT=VALUE`[,VALUE…]")
	flags.Var(assignments[importer.Range]{&o.Ranges, parseRange}, "range", "ONNX: make classes of an input of integers, as `INPUT=LOW,HIGH`")
	flags.Var(assignments[string]{&o.States, parseName}, "state", "ONNX: keep an input in a Stream, updated by an output, as `IN=OUT`")
	flags.StringArrayVar(&o.Outputs, "output", nil, "ONNX: cut the graph, and give the tensor `NAME` in place of its outputs; may be repeated")
	flags.StringVar(&o.Loss, "loss", "", "ONNX: add a target named label, and the loss `NAME`: "+strings.Join(importer.Losses, ", "))
	command.Flags().AddFlagSet(flags)
	return o
}

// convert imports a model. What the flags leave open comes from the command's data, if it has any.
func (o *onnxOptions) convert(path string) (*importer.Net, error) {
	if o.Loss != "" && !slices.Contains(importer.Losses, o.Loss) {
		return nil, fmt.Errorf("--loss %s: the losses are %s", o.Loss, strings.Join(importer.Losses, ", "))
	}
	options := o.Options
	files, _ := o.command.Flags().GetStringArray("data")
	for _, file := range files {
		if !strings.EqualFold(filepath.Ext(file), ".safetensors") {
			continue
		}
		// The data's own reader reports a file that is missing or damaged.
		if content, err := os.ReadFile(file); err == nil {
			if parsed, err := safetensors.Parse(content); err == nil {
				options.Sample = append(options.Sample, parsed.Tensors...)
			}
		}
	}
	return importer.File(path, options)
}

func (o *onnxOptions) load(path string) (*net, error) {
	imported, err := o.convert(path)
	if err != nil {
		return nil, err
	}
	own, err := weights.InMemory(path, imported.Weights, imported.Model)
	if err != nil {
		return nil, err
	}
	return &net{
		Model: imported.Model, declared: imported.Model, source: path, stem: stemOf(path), used: []string{path},
		ownWeights: func() (*weights.File, error) { return own, nil },
		fromFile:   imported.FromFile, toFile: imported.ToFile,
	}, nil
}

// assignments is a flag that takes NAME=VALUE, once for each name.
type assignments[T any] struct {
	values *map[string]T
	parse  func(string) (T, error)
}

func (a assignments[T]) Type() string   { return "NAME=VALUE" }
func (a assignments[T]) String() string { return "" }

func (a assignments[T]) Set(text string) error {
	name, written, found := strings.Cut(text, "=")
	if _, given := (*a.values)[name]; given {
		return errors.New(name + " is given twice")
	} else if !found || name == "" {
		return errors.New("it must have the form NAME=VALUE")
	}
	value, err := a.parse(written)
	if *a.values == nil {
		*a.values = map[string]T{}
	}
	(*a.values)[name] = value
	return err
}

func parseCount(text string) (int, error) {
	var c count
	err := c.Set(text)
	return int(c), err
}

func parseName(text string) (string, error) {
	if text == "" {
		return "", errors.New("a name must follow the =")
	}
	return text, nil
}

func parseNumbers(text string) (numbers []float64, err error) {
	for item := range strings.SplitSeq(strings.NewReplacer("true", "1", "false", "0").Replace(text), ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", item)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func parseRange(text string) (importer.Range, error) {
	ends, err := parseNumbers(text)
	if err != nil || len(ends) != 2 || !(ends[0] <= ends[1]) {
		return importer.Range{}, errors.New("the least and the greatest value must follow the =, as in 0,999")
	}
	return importer.Range{Low: ends[0], High: ends[1]}, nil
}
