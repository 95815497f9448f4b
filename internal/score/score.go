// Package score measures predictions against targets: by accuracy for classes, and by RMSE and R² for quantities.
package score

import (
	"math"
	"slices"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/ir"
)

// Figure is a named measurement.
type Figure struct {
	Name  string
	Value float64
}

// Scorer knows which output predicts a target, and how.
type Scorer struct {
	Target, Output *ir.Variable
	kind           kind
	read           reading
}

// Guesses returns the value of the target that each row of predictions stands for.
func (s Scorer) Guesses(predictions data.Set) data.Column {
	outputs := predictions.Column(s.Output)
	guesses := data.NewSet([]*ir.Variable{s.Target}, predictions.Rows())[0]
	for row := range outputs.Rows() {
		s.read(outputs.Row(row), guesses.Row(row))
	}
	return guesses
}

// Truths returns the targets as guesses spell them, or false if they are soft labels, for which no guess is right.
func (s Scorer) Truths(examples data.Set) (data.Column, bool) {
	truths := examples.Column(s.Target)
	if s.kind == class || s.kind == quantity {
		return truths, true
	}
	truths.Values = slices.Clone(truths.Values)
	for i, label := range truths.Values {
		if label != 1 && label != 0 && label != -1 {
			return truths, false
		}
		truths.Values[i] = max(label, 0) // "no" may be written -1
	}
	return truths, true
}

// Measure compares predictions with the examples that they were made for.
func (s Scorer) Measure(examples, predictions data.Set) []Figure {
	truths, ok := s.Truths(examples)
	if !ok {
		return nil
	}
	guesses := s.Guesses(predictions)
	if s.kind == quantity {
		return errorFigures(truths, guesses)
	}
	size := 1 // of one answer
	if s.kind == oneHot {
		size = truths.Width()
	}
	right, answers := 0, len(truths.Values)/size
	for i := range answers {
		if slices.Equal(guesses.Values[i*size:][:size], truths.Values[i*size:][:size]) {
			right++
		}
	}
	return []Figure{{"accuracy", float64(right) / float64(answers)}}
}

// errorFigures returns the RMSE, and R² against predicting the mean of each element. R² is NaN if no element varies.
func errorFigures(truths, guesses data.Column) []Figure {
	means := make([]float64, truths.Width())
	for i, truth := range truths.Values {
		means[i%len(means)] += float64(truth)
	}
	var residual, total float64
	rows := float64(truths.Rows())
	for i, truth := range truths.Values {
		miss, spread := float64(truth)-float64(guesses.Values[i]), float64(truth)-means[i%len(means)]/rows
		residual += miss * miss
		total += spread * spread
	}
	if total == 0 {
		total = math.NaN()
	}
	return []Figure{{"rmse", math.Sqrt(residual / float64(len(truths.Values)))}, {"r2", 1 - residual/total}}
}
