package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/quantize"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/runtime/safetensors"
)

type quantizeOptions struct {
	data             []string
	to, weights, out string
	threads          count
	asJSON           bool
}

func quantizeCommand() *cobra.Command {
	var o quantizeOptions
	command := &cobra.Command{
		Use:   "quantize MODEL --to TYPE --out FILE",
		Short: "Round a trained net's weights to fewer bits",
		Long: `Quantize writes a weights file, for which every command compiles when it is given that file.
With --data it calibrates, keeps sensitive layers wider, and measures the speed and the loss of accuracy.
The data needs no targets.`,
		Example: `  netc quantize model.net --to int8 --data train.csv --out int8.safetensors
  netc build model.net --weights int8.safetensors`,
	}
	flags := command.Flags()
	flags.Func("to", "store matrices, filters and tables as `TYPE`: "+storedTypes(), checked(&o.to, checkStoredType))
	flags.FuncP("out", "o", "write the weights to `FILE`, which ends in .safetensors", checked(&o.out, checkWeightsName))
	cobra.CheckErr(errors.Join(command.MarkFlagRequired("to"), command.MarkFlagRequired("out")))
	dataFlag(command, &o.data)
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.quantize)
}

func storedTypes() string {
	var names []string
	for _, c := range safetensors.Codings {
		names = append(names, string(c.Type))
	}
	return strings.Join(names, ", ")
}

func checkStoredType(name string) error {
	if safetensors.StoredType(name).Coding().Bits == 0 {
		return errors.New("the types are " + storedTypes())
	}
	return nil
}

func checkWeightsName(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".safetensors") {
		return errors.New("the result is a weights file, whose name must end in .safetensors")
	}
	return nil
}

func (o *quantizeOptions) quantize(n *net) error {
	trained, err := n.requiredWeights(o.weights)
	if err != nil {
		return err
	}
	job := quantize.Job{Model: n.declared, Weights: trained, To: safetensors.StoredType(o.to), Threads: int(o.threads), Path: o.out}
	if o.data != nil {
		if job.Examples, err = o.examples(n); err != nil {
			return err
		}
	}
	if err := n.checkOutput(o.out); err != nil {
		return err
	}
	file, result, err := job.Run()
	if err != nil {
		return err
	}
	backup, err := weights.Save(o.out, file.Content, file.Model)
	if err != nil {
		return err
	}
	if backup != "" {
		fmt.Fprintf(os.Stderr, "netc: what %s held is kept as %s\n", o.out, backup)
	}
	return printResult(result, o.asJSON)
}

// examples returns a sample of the data, with the targets if it has them.
func (o *quantizeOptions) examples(n *net) (data.Set, error) {
	rows, withTargets := n.openData(o.data, data.ForLoss(n.declared))
	if withTargets != nil {
		var err error
		if rows, err = n.openData(o.data, data.ForPrediction(n.declared)); err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "netc: only the outputs are compared, for want of targets: %v\n", withTargets)
	}
	return rows.Sample(quantize.MostExamples(n.declared))
}
