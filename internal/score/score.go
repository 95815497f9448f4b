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

// Guesses returns the values of the target that the predictions stand for, row after row.
func (s Scorer) Guesses(predictions data.Set) []float32 {
	outputs, spread := predictions.Column(s.Output), s.Output.Shape.Len()/s.Target.Shape.Len()
	guesses := make([]float32, len(outputs.Values)/spread)
	for row, rest := 0, guesses; row < outputs.Rows(); row++ {
		count := len(outputs.Row(row)) / spread
		s.read(outputs.Row(row), rest[:count])
		rest = rest[count:]
	}
	return guesses
}

// Truths returns the targets as guesses spell them, or false if they are soft labels, for which no guess is right.
func (s Scorer) Truths(examples data.Set) ([]float32, bool) {
	truths := examples.Column(s.Target).Values
	if s.kind == class || s.kind == quantity {
		return truths, true
	}
	truths = slices.Clone(truths)
	for i, label := range truths {
		if label != 1 && label != 0 && label != -1 {
			return truths, false
		}
		truths[i] = max(label, 0) // "no" may be written -1
	}
	return truths, true
}

// Measure compares guesses with the examples that they were made for. Each element of a sequence counts once.
func (s Scorer) Measure(examples data.Set, guesses []float32) []Figure {
	truths, ok := s.Truths(examples)
	if !ok {
		return nil
	}
	// One position of a sequence, or else the whole target.
	position := s.Target.Shape
	for position.Varies() {
		position = position[1:]
	}
	if s.kind == quantity {
		return errorFigures(truths, guesses, position.Len())
	}
	size := 1 // of one answer
	if s.kind == oneHot {
		size = position.Len()
	}
	right, answers := 0, len(truths)/size
	for i := range answers {
		if slices.Equal(guesses[i*size:][:size], truths[i*size:][:size]) {
			right++
		}
	}
	return []Figure{{"accuracy", float64(right) / float64(answers)}}
}

// errorFigures returns the RMSE, and R² against predicting the mean of each of width elements. R² is NaN if none varies.
func errorFigures(truths, guesses []float32, width int) []Figure {
	sums := make([]float64, width)
	for i, truth := range truths {
		sums[i%width] += float64(truth)
	}
	var residual, total float64
	rows := float64(len(truths) / width)
	for i, truth := range truths {
		miss, spread := float64(truth)-float64(guesses[i]), float64(truth)-sums[i%width]/rows
		residual += miss * miss
		total += spread * spread
	}
	if total == 0 {
		total = math.NaN()
	}
	return []Figure{{"rmse", math.Sqrt(residual / float64(len(truths)))}, {"r2", 1 - residual/total}}
}
