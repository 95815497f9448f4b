package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/holdout"
	"github.com/netc/netc/internal/commands/train"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/outdir"
)

type trainOptions struct {
	gpu             gpuChoice
	data, test      []string
	holdout         fraction
	from, out, plot string
	fresh           []string
	overrides       overrides
	threads         count
	seed            uint64
	resume, asJSON  bool
}

func trainCommand() *cobra.Command {
	var o trainOptions
	command := &cobra.Command{
		Use:   "train MODEL --data FILE",
		Short: "Train a net and save its weights",
		Long: `Train fits a net as its train statement says, and writes the weights beside the source.
Weights that are already there are kept in a numbered backup. A run that fails writes no weights,
and one that is interrupted or killed goes on with --resume.`,
		Example: `  netc train digits/model.net --data digits.csv --holdout 0.2 --plot loss.png
  netc train model.net --data image=train-images.gz --data label=train-labels.gz --epochs 5
  netc train pets.net --data photos --from imagenet.safetensors --fresh head`,
	}
	requiredDataFlag(command, &o.data)
	flags := command.Flags()
	flags.StringArrayVar(&o.test, "test", nil, "measure on `FILE` after each epoch; as --data")
	flags.Var(&o.holdout, "holdout", "keep this part of the rows out of training, and measure on them")
	command.MarkFlagsMutuallyExclusive("test", "holdout")
	o.overrides.declare(command)
	flags.Uint64Var(&o.seed, "seed", 1, "derive the starting weights, the order of the rows and dropout from `N`")
	flags.StringVar(&o.from, "from", "", "start from those layers of the weights in `FILE` that fit; it is never changed")
	flags.StringArrayVar(&o.fresh, "fresh", nil, "do not take `LAYER` from those weights; may be repeated")
	flags.BoolVar(&o.resume, "resume", false, "go on from where the same command was stopped")
	flags.StringVarP(&o.out, "out", "o", "", "write the weights to `FILE` (default: beside the source)")
	plotFlag(command, &o.plot, "the loss curves")
	threadsFlag(command, &o.threads)
	o.gpu.declareWithPrecision(command, runOnGPU)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.train)
}

func (o *trainOptions) train(n *net) error {
	signal.Ignore(syscall.SIGPIPE) // a reader that has seen enough lines must not cost the weights
	options, err := o.settle(n)
	if err != nil {
		return err
	}
	run, err := train.Prepare(n.Model, options)
	if err != nil {
		return err
	}
	defer run.Close()
	ctx, release := interruptible()
	defer release()
	result, err := run.Fit(ctx)
	if result == nil {
		return err
	}
	if err == nil && o.plot != "" {
		err = result.SaveCurves(o.plot)
	}
	err = errors.Join(printResult(result, o.asJSON), err)
	if sameFile(options.Out, weights.Beside(n.source)) && outdir.IsOutdated(n.source, n.Model) {
		fmt.Fprintf(os.Stderr, "netc: the package beside %s is now out of date; run go generate, or netc build\n", n.source)
	}
	return err
}

// settle finds what it can that is wrong with the flags and the files, before the long work of building the net.
func (o *trainOptions) settle(n *net) (t train.Options, err error) {
	t = train.Options{
		Holdout: float64(o.holdout), Fresh: o.fresh, Seed: o.seed, Threads: int(o.threads), GPU: o.gpu.chosen(),
		Out: cmp.Or(o.out, n.stem+".safetensors"), Resume: o.resume, Lines: os.Stdout,
	}
	if o.asJSON {
		t.Lines = os.Stderr
	}
	if err = n.checkTrainable(); err != nil {
		return t, err
	}
	if t.Plan, err = o.overrides.apply(n.Training); err != nil {
		return t, err
	}
	if t.Start, err = o.startingWeights(n); err != nil {
		return t, err
	}
	if t.Start != nil {
		if n.Model, err = t.Start.ForTraining(n.declared, o.fresh); err != nil {
			return t, err
		}
	}
	need := data.ForLoss(n.Model)
	need.Keys, t.Keys = holdout.Collect(n.Model)
	if t.Rows, err = n.openData(o.data, need); err != nil {
		return t, err
	}
	if o.test != nil {
		t.Test, err = n.openData(o.test, data.ForLoss(n.Model))
	}
	switch {
	case err != nil || train.IsHelper():
		return t, err
	case o.plot == t.Out:
		return t, fmt.Errorf("the weights and the picture cannot both be %s", t.Out)
	}
	return t, cmp.Or(n.checkOutput(t.Out), n.checkOutput(o.plot))
}

func (o *trainOptions) startingWeights(n *net) (file *weights.File, err error) {
	switch {
	case o.from != "":
		file, err = weights.ReadAny(o.from)
	case n.ownWeights != nil:
		file, err = n.ownWeights()
	case o.fresh != nil:
		err = errors.New("every layer starts fresh already; --fresh is for use with --from")
	}
	if file != nil {
		n.uses(file)
	}
	return file, err
}
