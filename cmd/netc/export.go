package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/onnx"
	"github.com/netc/netc/runtime/atomicfile"
)

type exportOptions struct{ out, weights, entry string }

func exportCommand() *cobra.Command {
	var o exportOptions
	command := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a net and its weights as an ONNX model",
		Long: `Export writes what a net predicts as an ONNX file with an open batch axis.
The state of a stream becomes further inputs and outputs.`,
		Example: `  netc export digits/model.net
  netc export model.net --weights runs/best.safetensors -o classifier.onnx`,
	}
	command.Flags().StringVarP(&o.out, "out", "o", "", "write to `FILE` (default: beside the source, ending in .onnx)")
	command.Flags().StringVar(&o.entry, "entry", "", "export the entry `NAME` instead of the net's outputs")
	weightsFlag(command, &o.weights)
	return onNet(command, o.export)
}

func (o *exportOptions) export(n *net) error {
	file, err := n.requiredWeights(o.weights)
	if err != nil {
		return err
	}
	values, err := weights.Values(file, n.Model)
	if err != nil {
		return err
	}
	model := n.Model
	if o.entry != "" {
		if model, err = n.Entry(o.entry); err != nil {
			return err
		}
	}
	path := cmp.Or(o.out, n.stem+".onnx")
	if err := n.checkOutput(path); err != nil {
		return err
	}
	if o.out == "" {
		if err := checkOwnExport(path); err != nil {
			return err
		}
	}
	exported, err := onnx.Model(model, values)
	if err != nil {
		return fmt.Errorf("%s: %w", n.source, err)
	}
	content, err := proto.Marshal(exported)
	if err == nil {
		err = atomicfile.WriteFile(path, content)
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, "wrote", path)
	}
	return err
}

// checkOwnExport protects a file that only happens to have the default name, as the original of an imported net does.
func checkOwnExport(path string) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && !onnx.Wrote(content) {
		err = fmt.Errorf("%s exists, and netc did not write it; name the file to write with --out", path)
	}
	return err
}
