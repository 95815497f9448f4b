package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/score"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
)

type runOptions struct {
	gpu                 gpuChoice
	data, keep          []string
	weights, out, entry string
	threads             count
}

func runCommand() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run MODEL --data FILE",
		Short: "Predict with a trained net",
		Long:  "Run prints the net's outputs as CSV: one row for each row of the data, in the same order.",
		Example: `  netc run digits/model.net --data new.csv --keep id
  netc run pets/model.net --data photos/
  netc run model.net --entry encode --data image=images.gz --out codes.safetensors`,
	}
	requiredDataFlag(command, &o.data)
	command.Flags().FuncP("out", "o", "write to `FILE`, which ends in .csv, .tsv or .safetensors", checked(&o.out, data.CheckFormat))
	command.Flags().StringVar(&o.entry, "entry", "", "compute the outputs of the entry `NAME`, from its inputs")
	command.Flags().StringArrayVar(&o.keep, "keep", nil, "start each row with the data's `COLUMN`, such as an id; repeat it for several")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	o.gpu.declareWithPrecision(command, runOnGPU)
	return onNet(command, o.run)
}

func (o *runOptions) run(n *net) error {
	trained, err := n.requiredWeights(o.weights)
	if err == nil && o.entry != "" {
		n.Model, err = n.Entry(o.entry)
	}
	if err != nil {
		return err
	}
	need := data.ForPrediction(n.Model)
	kept := need.Keep(o.keep)
	inputs, err := n.openData(o.data, need)
	if err == nil && o.out != "" {
		err = o.checkOut(n)
	}
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: trained, Threads: int(o.threads), GPU: o.gpu.chosen(), OnlyPredicts: true})
	if err != nil {
		return err
	}
	defer e.Close()
	stored, err := e.StoreChunks(inputs.Chunks()) // all of them first, so that a bad row leaves no partial result
	if err != nil {
		return err
	}
	predictions := data.Predictions{
		Chunks: e.Predictions(stored), Rows: stored.Len(), Images: inputs.Images, Classes: score.ClassNames(n.Model), Adapt: n.toFile, Kept: kept,
	}
	if o.out == "" {
		return predictions.Print(os.Stdout)
	}
	ctx, release := interruptible()
	defer release()
	return predictions.Save(ctx, o.out)
}

func (o *runOptions) checkOut(n *net) error {
	if o.keep != nil && strings.EqualFold(filepath.Ext(o.out), ".safetensors") {
		return fmt.Errorf("%s cannot hold the text that --keep carries; write a .csv or .tsv file", o.out)
	}
	if weights.Holds(o.out, n.declared) {
		return fmt.Errorf("%s holds weights; choose another file with --out", o.out)
	}
	return n.checkOutput(o.out)
}
