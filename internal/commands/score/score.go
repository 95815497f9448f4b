// Package score measures predictions against targets: the classes guessed, their probabilities, and quantities.
package score

import (
	"slices"
	"strconv"

	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
)

// Scorer knows which output predicts a target, and how.
type Scorer struct {
	Target, Output *ir.Variable
	Chances        *Chances     // nil unless an output gives the probabilities of up to MostConfused classes
	Weight         *ir.Variable // of each row; nil if they all weigh the same
	history        history      // nil unless the target is a forecast
	kind           kind
	read           reading
}

// position returns the shape of one position of a sequence, or else of the whole target.
func (s Scorer) position() ir.Shape {
	shape := s.Target.Shape.Example()
	for shape.Varies() {
		shape = shape[1:]
	}
	return shape
}

// Classes returns how many classes the target has, or 0 for a quantity.
func (s Scorer) Classes() int {
	switch s.kind {
	case class:
		return s.Target.Classes
	case yesOrNo:
		return 2
	case oneHot:
		return s.position().Len()
	}
	return 0
}

// Spell returns the name of a class, or a quantity in a few digits.
func (s Scorer) Spell(value float32) string {
	switch {
	case s.Target.Names != nil && value >= 0:
		return s.Target.Names[int(value)]
	case s.kind == quantity:
		return strconv.FormatFloat(float64(value), 'g', 6, 32)
	}
	return strconv.FormatFloat(float64(value), 'f', -1, 32)
}

// guesses returns the answers that the predictions stand for, row after row.
func (s Scorer) guesses(predictions data.Set) []float32 {
	outputs := predictions.Column(s.Output)
	spread := s.Output.Shape.Len() / s.Target.Shape.Len()
	guesses := make([]float32, len(outputs.Values)/spread)
	for row, rest := 0, guesses; row < outputs.Rows(); row++ {
		count := len(outputs.Row(row)) / spread
		s.read.guess(outputs.Row(row), rest[:count])
		rest = rest[count:]
	}
	return s.answers(guesses)
}

// truths returns the right answers, or false if the targets are soft labels, for which no guess is right.
func (s Scorer) truths(examples data.Set) ([]float32, bool) {
	truths := examples.Column(s.Target).Values
	if s.kind == class || s.kind == quantity {
		return truths, true
	}
	truths = slices.Clone(truths)
	for i, label := range truths {
		if label != 1 && label != 0 && label != -1 {
			return nil, false
		}
		truths[i] = max(label, 0) // "no" may be written -1
	}
	truths = s.answers(truths)
	return truths, !slices.ContainsFunc(truths, isNoGuess)
}

// answers turns each one-hot vector into its class. Every other value is an answer already.
func (s Scorer) answers(values []float32) []float32 {
	if s.kind != oneHot {
		return values
	}
	var classes []float32
	for vector := range slices.Chunk(values, s.Classes()) {
		if first := slices.Index(vector, 1); first >= 0 && !slices.Contains(vector[first+1:], 1) {
			classes = append(classes, float32(first))
		} else {
			classes = append(classes, noGuess)
		}
	}
	return classes
}
