package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/eval"
	"github.com/netc/netc/internal/commands/holdout"
	"github.com/netc/netc/internal/commands/score"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/report"
)

type evalOptions struct {
	gpu           gpuChoice
	data          []string
	holdout       fraction
	weights, plot string
	positive      string
	goal          *score.Goal // nil unless it is asked for
	bounds        []report.Bound
	threads       count
	asJSON        bool
}

func evalCommand() *cobra.Command {
	var o evalOptions
	command := &cobra.Command{
		Use:   "eval MODEL --data FILE",
		Short: "Measure a trained net beside a baseline, and choose a threshold",
		Example: `  netc eval digits/model.net --data test.csv --json
  netc eval model.net --data all.csv --holdout 0.2 --min auc=0.9 --threshold recall=0.8 --plot report.png`,
	}
	requiredDataFlag(command, &o.data)
	flags := command.Flags()
	flags.Var(&o.holdout, "holdout", "measure only on the rows that train kept out with the same --holdout")
	flags.Func("min", "fail if a figure is below a limit, given as `FIGURE=LIMIT`; may be repeated", o.bound(false))
	flags.Func("max", "fail if a figure is above a limit, given as `FIGURE=LIMIT`; may be repeated", o.bound(true))
	flags.StringVar(&o.positive, "positive", "", "look for this `CLASS` of two (default: the second)")
	flags.Func("threshold", "choose the threshold for a `GOAL`: f1 (the default), precision=LEAST or recall=LEAST", o.setGoal)
	plotFlag(command, &o.plot, "a plot for each figure")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	o.gpu.declareWithPrecision(command, runOnGPU)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.eval)
}

func (o *evalOptions) bound(isMost bool) func(string) error {
	return func(text string) error {
		bound, err := report.ParseBound(text, isMost)
		o.bounds = append(o.bounds, bound)
		return err
	}
}

func (o *evalOptions) setGoal(text string) error {
	goal, err := report.ParseGoal(text)
	o.goal = &goal
	return err
}

// examiner refuses a net of which the flags ask what cannot be measured.
func (o *evalOptions) examiner(n *net) (eval.Examiner, error) {
	examiner := eval.NewExaminer(n.Model)
	if n.Training == nil && !examiner.HasScores() {
		return examiner, fmt.Errorf("%s has no loss to measure; `netc run` gives its predictions", n.source)
	}
	if o.goal != nil && !examiner.HasThreshold() {
		return examiner, fmt.Errorf("--threshold: no output of %s has the probabilities or the logits of two classes", n.source)
	}
	if o.positive != "" {
		if err := examiner.LookFor(o.positive); err != nil {
			return examiner, fmt.Errorf("--positive: %w", err)
		}
	}
	return examiner, nil
}

func (o *evalOptions) eval(n *net) error {
	examiner, err := o.examiner(n)
	if err != nil {
		return err
	}
	trained, err := n.requiredWeights(o.weights)
	if err != nil {
		return err
	}
	need := data.ForLoss(n.Model)
	collector := new(holdout.Collector)
	if o.holdout > 0 && n.Training != nil {
		need.Keys, collector = holdout.Collect(n.Model)
	}
	rows, err := n.openData(o.data, need)
	if err != nil {
		return err
	}
	if err := n.checkOutput(o.plot); err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: trained, Threads: int(o.threads), GPU: o.gpu.chosen()})
	if err != nil {
		return err
	}
	defer e.Close()
	examples, err := e.StoreChunks(rows.Chunks())
	if err == nil && o.holdout > 0 {
		examples, err = o.heldOut(e, examples, collector, trained)
	}
	if err != nil {
		return err
	}
	result, err := examiner.LossAndScores(e, examples)
	if o.goal != nil {
		result.Goal = *o.goal
	}
	if err == nil {
		err = printResult(result, o.asJSON)
	}
	if err == nil && o.plot != "" {
		err = result.SavePicture(o.plot)
	}
	if err != nil {
		return err
	}
	return result.Check(o.bounds)
}

// heldOut returns the rows that --holdout chooses, unless the weights, which may be nil, could have learnt them.
func (o *evalOptions) heldOut(e *engine.Engine, all engine.Stored, collector *holdout.Collector, trained *weights.File) (engine.Stored, error) {
	keys, err := collector.Keys(all.Len())
	if err != nil {
		return engine.Stored{}, err
	}
	parts, err := holdout.Split(e, all, keys, float64(o.holdout))
	if err == nil && trained != nil {
		err = trained.CheckUnseen(parts.Record)
	}
	return parts.HeldOut, err
}
