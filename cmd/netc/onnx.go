package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/onnx"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/safetensors"
)

// onnxOptions holds the flags that settle what an ONNX model leaves open.
type onnxOptions struct {
	onnx.Options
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
	flags.Var(assignments[onnx.Range]{&o.Ranges, parseRange}, "range", "ONNX: make classes of an input of integers, as `INPUT=LOW,HIGH`")
	flags.Var(assignments[string]{&o.States, parseName}, "state", "ONNX: keep an input in a Stream, updated by an output, as `IN=OUT`")
	flags.StringArrayVar(&o.Outputs, "output", nil, "ONNX: cut the graph, and give the tensor `NAME` in place of its outputs; may be repeated")
	flags.Var(declarations{&o.Images}, "image", "ONNX: read an input from pictures, as `INPUT`[=OPTIONS], with the options of image(…) in a net")
	flags.Var(declarations{&o.Audio}, "audio", "ONNX: read an input from WAV files, as `INPUT=rate:N`, with the options of audio(…) in a net")
	flags.Func("mean", "ONNX: subtract `N`[,N…] from such an input, or from each of its channels", setFactors(&o.Mean, false))
	flags.Func("scale", "ONNX: then divide it by `N`[,N…], such as the deviation", setFactors(&o.Scale, true))
	flags.BoolVar(&o.BGR, "bgr", false, "ONNX: give the model a picture's blue channel first")
	flags.StringVar(&o.Loss, "loss", "", "ONNX: add a target named label, and the loss `NAME`: "+strings.Join(onnx.Losses, ", "))
	command.Flags().AddFlagSet(flags)
	return o
}

// convert imports a model. What the flags leave open comes from the command's data, if it has any.
func (o *onnxOptions) convert(path string) (*onnx.Net, error) {
	if o.Loss != "" && !slices.Contains(onnx.Losses, o.Loss) {
		return nil, fmt.Errorf("--loss %s: the losses are %s", o.Loss, strings.Join(onnx.Losses, ", "))
	}
	if o.Images == nil && (o.BGR || o.Audio == nil && (o.Mean != nil || o.Scale != nil)) {
		return nil, errors.New("--mean and --scale are for an input that --image or --audio names, and --bgr for an image")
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
	return onnx.File(path, options)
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
		undeclared: func(medium *data.Medium) error { return o.askToDeclare(path, imported, medium) },
	}, nil
}

// askToDeclare explains pictures or sounds as the data of a model that is not known to take them.
func (o *onnxOptions) askToDeclare(path string, imported *onnx.Net, medium *data.Medium) error {
	flag := onnx.Declaration(path, o.Options, imported, medium == data.Images)
	if flag == "" {
		return fmt.Errorf("%s has no input whose shape is that of %s data", path, medium.Keyword)
	}
	return fmt.Errorf("%s does not say how it takes %s data; add a flag such as this, with the options, the mean and the scale that it was trained with:\n\t%s",
		path, medium.Keyword, flag)
}

// assignments is a flag that takes NAME=VALUE, once for each name.
type assignments[T any] struct {
	values *map[string]T
	parse  func(string) (T, error)
}

func (a assignments[T]) Type() string   { return "NAME=VALUE" }
func (a assignments[T]) String() string { return "" }

func (a assignments[T]) Set(text string) error {
	name, written, found := cutValue(text)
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

// cutValue splits at the last =, since a name in a model may hold any character.
func cutValue(text string) (name, value string, found bool) {
	at := strings.LastIndexByte(text, '=')
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+1:], true
}

// declarations is a flag that takes NAME or NAME=OPTIONS. The options of one name add up.
type declarations struct{ options *map[string]string }

func (d declarations) Type() string   { return "NAME" }
func (d declarations) String() string { return "" }

func (d declarations) Set(text string) error {
	name, options, _ := cutValue(text)
	if *d.options == nil {
		*d.options = map[string]string{}
	}
	(*d.options)[name] = onnx.MoreOptions((*d.options)[name], options)
	return nil
}

// setFactors sets a flag that takes finite numbers, or fractions such as 1/32768.
func setFactors(factors *[]float64, areDivisors bool) func(string) error {
	return func(text string) error {
		*factors = nil
		for item := range strings.SplitSeq(text, ",") {
			numerator, denominator, isFraction := strings.Cut(item, "/")
			if !isFraction {
				denominator = "1"
			}
			parts, err := parseNumbers(numerator + "," + denominator)
			if err != nil {
				return err
			}
			factor := parts[0] / parts[1]
			if !(math.Abs(factor) <= math.MaxFloat32) || areDivisors && float32(factor) == 0 {
				return fmt.Errorf("%s is out of range", item)
			}
			*factors = append(*factors, factor)
		}
		return nil
	}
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

func parseRange(text string) (onnx.Range, error) {
	ends, err := parseNumbers(text)
	if err != nil || len(ends) != 2 || !(ends[0] <= ends[1]) {
		return onnx.Range{}, errors.New("the least and the greatest value must follow the =, as in 0,999")
	}
	return onnx.Range{Low: ends[0], High: ends[1]}, nil
}
