package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/weights"
)

type runOptions struct {
	data         []string
	weights, out string
	threads      count
}

func runCommand() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run MODEL --data FILE",
		Short: "Predict with a trained net",
		Long:  "Run prints the net's outputs as CSV: one row for each row of the data, in the same order.",
		Example: `  netc run digits/model.net --data new.csv
  netc run model.net --data image=images.gz --out predictions.safetensors`,
	}
	requiredDataFlag(command, &o.data)
	command.Flags().StringVarP(&o.out, "out", "o", "", "write to `FILE`, which ends in .csv, .tsv or .safetensors")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	return onNet(command, o.run)
}

func (o *runOptions) run(n *net) error {
	trained, err := n.requiredWeights(o.weights)
	if err != nil {
		return err
	}
	inputs, err := n.readData(o.data, n.forPrediction())
	if err != nil {
		return err
	}
	write, err := o.destination(n)
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: trained, Threads: int(o.threads)})
	if err != nil {
		return err
	}
	defer e.Close()
	stored, err := e.Store(inputs)
	if err != nil {
		return err
	}
	var predictions data.Set
	if err := e.Predict(stored, func(some data.Set) { predictions = predictions.Append(some) }); err != nil {
		return err
	}
	return write(predictions)
}

// destination checks --out and returns the function that writes there.
func (o *runOptions) destination(n *net) (func(data.Set) error, error) {
	if o.out == "" {
		return func(predictions data.Set) error { return data.WriteCSV(os.Stdout, predictions) }, nil
	}
	format, err := data.FormatFor(o.out)
	if err != nil {
		return nil, err
	}
	if weights.Holds(o.out, n.Model) {
		return nil, fmt.Errorf("%s holds weights; choose another file with --out", o.out)
	}
	return func(predictions data.Set) error {
		var file bytes.Buffer
		if err := format(&file, predictions); err != nil {
			return err
		}
		return atomicwriter.WriteFile(o.out, file.Bytes(), 0o644)
	}, n.checkOutput(o.out)
}
