package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/report"
	"github.com/netc/netc/internal/score"
)

type evalOptions struct {
	data    []string
	weights string
	threads count
	asJSON  bool
}

func evalCommand() *cobra.Command {
	var o evalOptions
	command := &cobra.Command{
		Use:     "eval MODEL --data FILE",
		Short:   "Measure a trained net's loss, and its accuracy or RMSE",
		Example: "  netc eval digits/model.net --data test.csv --json",
	}
	requiredDataFlag(command, &o.data)
	weightsFlag(command, &o.weights)
	threadsFlag(command, &o.threads)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.eval)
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
	set, err := n.readData(o.data, n.forLoss())
	if err != nil {
		return err
	}
	e, err := engine.Start(n.Model, engine.Options{Weights: weights, Threads: int(o.threads)})
	if err != nil {
		return err
	}
	defer e.Close()
	test, err := newExam(n, e, scorers, set)
	if err != nil {
		return err
	}
	figures, err := test.lossAndScores()
	if err != nil {
		return err
	}
	return printResult(figures, o.asJSON)
}

// exam is a set of examples on which an engine's model is measured, once or after each epoch.
type exam struct {
	net      *net
	engine   *engine.Engine
	scorers  []score.Scorer
	examples data.Set
	stored   engine.Stored
	guesses  [][]float32 // of each scorer, from the last measurement
}

func newExam(n *net, e *engine.Engine, scorers []score.Scorer, examples data.Set) (*exam, error) {
	stored, err := e.Store(examples)
	return &exam{net: n, engine: e, scorers: scorers, examples: examples, stored: stored}, err
}

// scores returns each target's accuracy or RMSE, named after the target if the net has several.
func (x *exam) scores() (figures report.Figures, err error) {
	if len(x.scorers) == 0 {
		return nil, nil
	}
	x.guesses = make([][]float32, len(x.scorers))
	err = x.engine.Predict(x.stored, func(predictions data.Set) {
		for i, scorer := range x.scorers {
			x.guesses[i] = append(x.guesses[i], scorer.Guesses(predictions)...)
		}
	})
	if err != nil {
		return nil, err
	}
	for i, scorer := range x.scorers {
		measured := report.Figures(scorer.Measure(x.examples, x.guesses[i]))
		if len(x.net.Targets) > 1 {
			measured = measured.Prefixed(scorer.Target.Name + "_")
		}
		figures = append(figures, measured...)
	}
	return figures, nil
}

// lossAndScores leaves out the loss of a net that cannot be trained, whose package does not compute it.
func (x *exam) lossAndScores() (report.Figures, error) {
	figures, err := x.scores()
	if err != nil || x.net.Training == nil {
		return figures, err
	}
	loss, err := x.engine.Loss(x.stored)
	return figures.WithLoss(loss), err
}
