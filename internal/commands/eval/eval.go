// Package eval measures how a net does on examples that an engine holds.
package eval

import (
	"github.com/netc/netc/internal/commands/score"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/ir"
)

// Examiner knows what can be measured of a net.
type Examiner struct {
	model   *ir.Model
	scorers []score.Scorer
}

// NewExaminer finds the outputs that predict the net's targets.
func NewExaminer(model *ir.Model) Examiner { return Examiner{model, score.Match(model)} }

// HasScores reports whether some output predicts a target.
func (x Examiner) HasScores() bool { return len(x.scorers) > 0 }

// Scores compares the predictions with the targets.
func (x Examiner) Scores(e *engine.Engine, examples engine.Stored) (report.Evaluation, error) {
	result := report.Evaluation{NamesTargets: len(x.model.Targets) > 1}
	if !x.HasScores() {
		return result, nil
	}
	for _, scorer := range x.scorers {
		result.Tallies = append(result.Tallies, scorer.NewTally())
	}
	for batch, err := range e.Predictions(examples) {
		if err != nil {
			return result, err
		}
		for _, tally := range result.Tallies {
			tally.Add(batch)
		}
	}
	return result, nil
}

// LossAndScores adds the loss, unless the net cannot be trained and so its package does not compute one.
func (x Examiner) LossAndScores(e *engine.Engine, examples engine.Stored) (report.Evaluation, error) {
	result, err := x.Scores(e, examples)
	if err != nil || x.model.Training == nil {
		return result, err
	}
	loss, err := e.Loss(examples)
	result.Loss = &loss
	return result, err
}
