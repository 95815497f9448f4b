package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/report"
)

// maxBatchBytes keeps a mistyped --batch from exhausting memory.
const maxBatchBytes = 1 << 30

type benchOptions struct {
	data             []string
	weights          string
	batch, threads   count
	training, asJSON bool
}

func benchCommand() *cobra.Command {
	var o benchOptions
	command := &cobra.Command{
		Use:   "bench MODEL",
		Short: "Time a prediction or a training step, and each step in it",
		Long: `Bench times one call of the generated package. Without --data the inputs are random,
and without weights the net is untrained.`,
		Example: `  netc bench digits/model.net
  netc bench digits/model.net --train --batch 64 --threads 1 --json`,
	}
	dataFlag(command, &o.data)
	command.Flags().Var(&o.batch, "batch", "give each call N examples (default: 1, or with --train as the source says)")
	command.Flags().BoolVar(&o.training, "train", false, "time a training step instead of a prediction")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.bench)
}

func (o *benchOptions) bench(n *net) error {
	call, variables, batch := "Predict", n.Inputs, cmp.Or(int(o.batch), 1)
	if o.training {
		if err := n.checkTrainable(); err != nil {
			return err
		}
		call, variables, batch = "Step", n.example(), cmp.Or(int(o.batch), n.Training.Batch)
	} else if batch > 1 {
		call = "PredictBatch"
	}
	set := data.Noise(variables, 64) // the engine repeats rows to fill a batch
	if batch > maxBatchBytes/(4*set.Width()) {
		return fmt.Errorf("a batch of %d examples would take more than 1 GB", batch)
	}
	weights, err := n.optionalWeights(o.weights)
	if err == nil && len(o.data) > 0 {
		set, err = n.readData(o.data, variables)
	}
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: weights, Threads: int(o.threads)})
	if err != nil {
		return err
	}
	defer e.Close()
	stored, err := e.Store(set)
	if err != nil {
		return err
	}
	timing, steps, err := e.Bench(stored, batch, o.training)
	if err != nil {
		return err
	}
	return printResult(report.NewBenchmark(call, batch, timing, steps), o.asJSON)
}
