package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/internal/report"
	"github.com/netc/netc/internal/score"
	"github.com/netc/netc/internal/weights"
)

// scoredRows is how many training rows are scored after each epoch. All of them would slow a large run by a third.
const scoredRows = 2000

type trainOptions struct {
	data, test      []string
	holdout         float64
	from, out       string
	epochs, threads count
	seed            uint64
	asJSON          bool
}

func trainCommand() *cobra.Command {
	var o trainOptions
	command := &cobra.Command{
		Use:   "train MODEL --data FILE",
		Short: "Train a net and save its weights",
		Long: `Train fits a net as its train statement says, and writes the weights beside the source.
Weights that are already there are kept in a numbered backup. A run that fails writes nothing.`,
		Example: `  netc train digits/model.net --data digits.csv --holdout 0.2
  netc train model.net --data image=train-images.gz --data label=train-labels.gz --epochs 5`,
		PreRunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("holdout") && !(0 < o.holdout && o.holdout < 1) {
				return errors.New("--holdout must be a fraction between 0 and 1, such as 0.2")
			}
			return nil
		},
	}
	requiredDataFlag(command, &o.data)
	flags := command.Flags()
	flags.StringArrayVar(&o.test, "test", nil, "measure on `FILE` after each epoch; as --data")
	flags.Float64Var(&o.holdout, "holdout", 0, "keep a `FRACTION` of the rows out of training, and measure on them")
	command.MarkFlagsMutuallyExclusive("test", "holdout")
	flags.Var(&o.epochs, "epochs", "go through the data N times (default: as the source says)")
	flags.Uint64Var(&o.seed, "seed", 1, "derive the starting weights, the order of the rows and dropout from `N`")
	flags.StringVar(&o.from, "from", "", "start from the weights in `FILE`, which is never changed")
	flags.StringVarP(&o.out, "out", "o", "", "write the weights to `FILE` (default: beside the source)")
	threadsFlag(command, &o.threads)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.train)
}

func (o *trainOptions) train(n *net) error {
	err := n.checkTrainable()
	start := engine.Options{Seed: o.seed, Threads: int(o.threads)}
	if err == nil && o.from != "" {
		start.Weights, err = n.optionalWeights(o.from)
	}
	if err != nil {
		return err
	}
	examples, heldOut, err := o.readData(n)
	if err != nil {
		return err
	}
	out := cmp.Or(o.out, weights.Beside(n.source))
	if err := n.checkOutput(out); err != nil {
		return err
	}
	e, err := engine.Start(n.Model, start)
	if err != nil {
		return err
	}
	defer e.Close()
	run, err := o.fit(n, e, examples, heldOut)
	if err != nil {
		return fmt.Errorf("%w; no weights were written", err)
	}
	trained, err := e.Weights()
	if err != nil {
		return err
	}
	if run.Backup, err = weights.Save(out, trained, n.Model); err != nil {
		return fmt.Errorf("%s was not written: %w", out, err)
	}
	run.Weights = out
	return printResult(run, o.asJSON)
}

// readData returns the rows to train on, and those to test on or nil.
func (o *trainOptions) readData(n *net) (examples, heldOut data.Set, err error) {
	examples, err = n.readData(o.data, n.forLoss())
	if err == nil && o.holdout > 0 {
		return examples.Split(o.holdout)
	}
	if err == nil && len(o.test) > 0 {
		heldOut, err = n.readData(o.test, n.forLoss())
	}
	return examples, heldOut, err
}

// fit trains the engine's model and reports on each epoch.
func (o *trainOptions) fit(n *net, e *engine.Engine, examples, heldOut data.Set) (*report.Training, error) {
	stored, err := e.Store(examples)
	if err != nil {
		return nil, err
	}
	scorers := score.Match(n.Model)
	sample, err := newExam(n, e, scorers, examples.Sample(scoredRows))
	var test *exam
	if err == nil && heldOut != nil {
		test, err = newExam(n, e, scorers, heldOut)
	}
	if err != nil {
		return nil, err
	}

	lines := os.Stdout
	if o.asJSON {
		lines = os.Stderr
	}
	run := report.NewTraining(lines)
	defer run.ClearProgress()
	err = e.Fit(stored, o.seed, cmp.Or(int(o.epochs), n.Training.Epochs), func(p wire.Progress) error {
		if p.Done < p.Examples {
			run.Progress(p)
			return nil
		}
		figures, err := measureEpoch(sample, test)
		if err == nil {
			run.Epoch(p, figures.WithLoss(p.Loss))
		}
		return err
	})
	if err == nil && test != nil {
		for i, scorer := range scorers {
			if truths, ok := scorer.Truths(heldOut); ok && scorer.Target.Shape.Len() == 1 {
				run.Guesses(scorer.Target.Name, truths, test.guesses[i])
			}
		}
	}
	return run, err
}

func measureEpoch(sample, test *exam) (report.Figures, error) {
	figures, err := sample.scores()
	if err != nil || test == nil {
		return figures, err
	}
	tested, err := test.lossAndScores()
	return append(figures, tested.Prefixed("test_")...), err
}
