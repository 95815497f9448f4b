package score

import (
	"fmt"
	"math"
	"strconv"
)

// Goal says which threshold is best. The zero value asks for the greatest F1.
type Goal struct {
	Figure string  // Precision or Recall; the other is then made as great as can be
	Least  float64 // of that figure
}

// String describes the threshold that the goal asks for.
func (g Goal) String() string {
	if g.Figure == "" {
		return "the best f1"
	}
	return fmt.Sprintf("a %s of at least %v", g.Figure, g.Least)
}

// merit is greater for a better cut, and 0 for one that will not do.
func (g Goal) merit(c Cut) float64 {
	switch {
	case g.Figure == "":
		return c.F1()
	case g.Figure == Precision && c.Precision() >= g.Least:
		return c.Recall()
	case g.Figure == Recall && c.Recall() >= g.Least:
		return c.Precision()
	}
	return 0
}

// Threshold is a probability, and what comes of guessing the positive class above it.
type Threshold struct {
	Value float64
	Class
	Source string // an expression that makes this guess in the net
}

// HasThreshold reports whether an output gives the probabilities of two classes.
func (s Scorer) HasThreshold() bool { return s.Chances != nil && s.Classes() == 2 }

// Threshold returns the highest of those that meet a goal best, or false if none meets it.
func (t *Tally) Threshold(goal Goal) (Threshold, bool) {
	curve := t.Beliefs.Curve(t.Positive)
	best, highest := -1, 0.0
	for i, cut := range curve {
		if merit := goal.merit(cut); merit > highest && cut.Chance > 0 { // no threshold lies below 0
			best, highest = i, merit
		}
	}
	if best < 0 {
		return Threshold{}, false
	}
	value := shortestBetween(curve.Below(best), curve[best].Chance)
	options := ""
	if t.Target.Names != nil {
		options += ", like: " + t.Target.Name
	}
	if t.Positive != 1 {
		options += ", positive: 0"
	}
	source := fmt.Sprintf("decide(%s, %s%s)", t.Chances.source(t.Positive), strconv.FormatFloat(value, 'g', -1, 64), options)
	return Threshold{value, curve[best].Class, source}, true
}

// shortestBetween returns a number of few digits from the middle half of a gap, where rounding cannot move it to the other side of an end.
func shortestBetween(low, high float64) float64 {
	const float32Digits = 9
	middle := (low + high) / 2
	for digits := range float32Digits {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'e', digits, 64), 64)
		if math.Abs(short-middle) <= (high-low)/4 && float32(short) < float32(high) {
			return short
		}
	}
	return low
}
