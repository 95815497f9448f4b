package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/output/report"
)

// maxBatchValues, which take 1 GB, keep a mistyped --batch from exhausting memory.
const maxBatchValues = 1 << 28

type benchOptions struct {
	gpu                    gpuChoice
	data                   []string
	weights                string
	batch, length, threads count
	training, asJSON       bool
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
	command.Flags().Var(&o.length, "length", "make each run-time length N, or its bound if that is less (default: the bound)")
	command.MarkFlagsMutuallyExclusive("data", "length")
	command.Flags().BoolVar(&o.training, "train", false, "time a training step instead of a prediction")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	o.gpu.declareWithPrecision(command, runOnGPU)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.bench)
}

func (o *benchOptions) bench(n *net) error {
	call := "Predict"
	need := data.ForPrediction(n.Model)
	batch := cmp.Or(int(o.batch), 1)
	if o.training {
		if err := n.checkTrainable(); err != nil {
			return err
		}
		call = "Step"
		need = data.ForLoss(n.Model)
		batch = cmp.Or(int(o.batch), n.Training.Batch)
	} else if batch > 1 {
		call = "PredictBatch"
	}
	set, err := o.examples(n, need)
	if err != nil {
		return err
	}
	if batch > maxBatchValues/set.Width() {
		return fmt.Errorf("a batch of %d examples would take more than 1 GB", batch)
	}
	weights, err := n.optionalWeights(o.weights)
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: weights, Threads: int(o.threads), GPU: o.gpu.chosen(), OnlyPredicts: !o.training})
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

// examples returns the rows to time. The engine repeats them to fill a batch.
func (o *benchOptions) examples(n *net, need data.Need) (data.Set, error) {
	const randomRows = 64
	if len(o.data) > 0 {
		r, err := n.openData(o.data, need)
		if err != nil {
			return nil, err
		}
		return r.Head(maxBatchValues)
	}
	if o.length > 0 && len(n.Lengths) == 0 {
		return nil, fmt.Errorf("%s has no run-time length for --length to set", n.source)
	}
	set, err := need.Noise(randomRows, min(cmp.Or(int(o.length), maxBatchValues), maxBatchValues))
	if err != nil {
		return nil, fmt.Errorf("--length %d: %w", o.length, err)
	}
	return set, nil
}
