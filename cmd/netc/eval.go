package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/report"
	"github.com/netc/netc/internal/score"
)

type evalOptions struct {
	data          []string
	holdout       fraction
	weights, plot string
	bounds        []report.Bound
	threads       count
	asJSON        bool
}

func evalCommand() *cobra.Command {
	var o evalOptions
	command := &cobra.Command{
		Use:   "eval MODEL --data FILE",
		Short: "Measure a trained net's loss, and its accuracy, precision and recall or its RMSE",
		Example: `  netc eval digits/model.net --data test.csv --json
  netc eval model.net --data all.csv --holdout 0.2 --min accuracy=0.95 --plot confusion.png`,
	}
	requiredDataFlag(command, &o.data)
	flags := command.Flags()
	flags.Var(&o.holdout, "holdout", "measure only on the rows that train keeps out with the same --holdout")
	flags.Func("min", "fail if a figure is below a limit, given as `FIGURE=LIMIT`; may be repeated", o.bound(false))
	flags.Func("max", "fail if a figure is above a limit, given as `FIGURE=LIMIT`; may be repeated", o.bound(true))
	plotFlag(command, &o.plot, "the confusion matrix, or the predictions against the truth,")
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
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

func plotFlag(command *cobra.Command, path *string, what string) {
	command.Flags().Func("plot", "draw "+what+" in a PNG, SVG or PDF `FILE`", func(given string) error {
		*path = given
		return report.CheckPicture(given)
	})
}

func (o *evalOptions) eval(n *net) error {
	scorers := score.Match(n.Model)
	if n.Training == nil && len(scorers) == 0 {
		return fmt.Errorf("%s has no loss to measure; `netc run` gives its predictions", n.source)
	}
	weights, err := n.requiredWeights(o.weights)
	if err != nil {
		return err
	}
	rows, err := n.openData(o.data, n.forLoss())
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := n.checkOutputs(o.plot); err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: weights, Threads: int(o.threads)})
	if err != nil {
		return err
	}
	defer e.Close()
	examples, err := n.store(e, rows)
	if err == nil && o.holdout > 0 {
		_, examples, err = e.Split(examples, float64(o.holdout))
	}
	if err != nil {
		return err
	}
	result, err := examiner{n, e, scorers}.lossAndScores(examples)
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

// checkOutputs is checkOutput for some paths, of which any may be empty.
func (n *net) checkOutputs(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := n.checkOutput(path); err != nil {
			return err
		}
	}
	return nil
}

// examiner measures an engine's model.
type examiner struct {
	net     *net
	engine  *engine.Engine
	scorers []score.Scorer
}

func (x examiner) scores(examples engine.Stored) (report.Evaluation, error) {
	result := report.Evaluation{HasTargets: len(x.net.Targets) > 1}
	if len(x.scorers) == 0 {
		return result, nil
	}
	for _, scorer := range x.scorers {
		result.Tallies = append(result.Tallies, scorer.NewTally())
	}
	for batch, err := range x.engine.Predictions(examples) {
		if err != nil {
			return result, err
		}
		for _, tally := range result.Tallies {
			tally.Add(batch)
		}
	}
	return result, nil
}

// lossAndScores leaves out the loss of a net that cannot be trained, whose package does not compute it.
func (x examiner) lossAndScores(examples engine.Stored) (report.Evaluation, error) {
	result, err := x.scores(examples)
	if err != nil || x.net.Training == nil {
		return result, err
	}
	loss, err := x.engine.Loss(examples)
	result.Loss = report.Figures{}.WithLoss(loss)
	return result, err
}

// fraction is a flag that takes a number between 0 and 1. It stays 0 if it is not given.
type fraction float64

func (f *fraction) Type() string   { return "FRACTION" }
func (f *fraction) String() string { return fmt.Sprint(float64(*f)) }

func (f *fraction) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(0 < value && value < 1) {
		return errors.New("it must be a fraction between 0 and 1, such as 0.2")
	}
	*f = fraction(value)
	return nil
}
