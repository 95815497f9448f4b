// Package eval measures how a net does on examples that an engine holds.
package eval

import (
	"fmt"
	"slices"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/score"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/ir"
)

// Examiner knows what can be measured of a net.
type Examiner struct {
	model    *ir.Model
	scorers  []score.Scorer
	positive string // the name of the class that is looked for, where it is one of two; otherwise that is the second
}

// NewExaminer finds the outputs that predict the net's targets.
func NewExaminer(model *ir.Model) Examiner {
	return Examiner{model: model, scorers: score.Match(model)}
}

// Brief returns an examiner that spends no time on what is not among the headline figures.
func (x Examiner) Brief() Examiner {
	x.scorers = slices.Clone(x.scorers)
	for i, s := range x.scorers {
		x.scorers[i] = s.Brief()
	}
	return x
}

// LookFor names the positive class.
func (x *Examiner) LookFor(class string) error {
	var known []string
	for _, s := range x.scorers {
		if s.Classes() == 2 {
			known = append(known, s.Spell(0), s.Spell(1))
		}
	}
	switch {
	case known == nil:
		return fmt.Errorf("net %s predicts no target of two classes", x.model.Name)
	case !slices.Contains(known, class):
		return fmt.Errorf("%q is none of the classes %q", class, known)
	}
	x.positive = class
	return nil
}

// HasScores reports whether some output predicts a target.
func (x Examiner) HasScores() bool { return len(x.scorers) > 0 }

// HasThreshold reports whether some output gives the probabilities of two classes.
func (x Examiner) HasThreshold() bool {
	return slices.ContainsFunc(x.scorers, score.Scorer.HasThreshold)
}

// hasSeveralTargets does not count those that only weigh the rows.
func (x Examiner) hasSeveralTargets() bool {
	targets := slices.DeleteFunc(slices.Clone(x.model.Targets), func(target *ir.Variable) bool {
		return slices.ContainsFunc(x.scorers, func(s score.Scorer) bool { return s.Weight == target })
	})
	return len(targets) > 1
}

// Scores compares the predictions with the targets.
func (x Examiner) Scores(e *engine.Engine, examples engine.Stored) (report.Evaluation, error) {
	result := report.Evaluation{NamesTargets: x.hasSeveralTargets()}
	if !x.HasScores() {
		return result, nil
	}
	for _, s := range x.scorers {
		positive := 1
		if x.positive != "" && s.Classes() == 2 && s.Spell(0) == x.positive {
			positive = 0
		}
		result.Tallies = append(result.Tallies, s.NewTally(positive))
	}
	predictions := e.Predictions
	if slices.ContainsFunc(x.scorers, score.Scorer.ReadsInputs) {
		predictions = e.PredictionsWithInputs
	}
	for batch, err := range predictions(examples) {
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
