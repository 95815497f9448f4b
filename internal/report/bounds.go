package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Bound is the least or the most that a figure may be.
type Bound struct {
	Figure string
	Limit  float64
	IsMost bool
}

// ParseBound reads FIGURE=LIMIT, where the limit may be a percentage.
func ParseBound(text string, isMost bool) (Bound, error) {
	figure, digits, _ := strings.Cut(text, "=")
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(digits), "%")
	if isPercent {
		digits += "e-2" // a division could round past a figure that is exactly at the limit
	}
	limit, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(limit) {
		return Bound{}, errors.New("it must be FIGURE=NUMBER, such as accuracy=0.95")
	}
	return Bound{strings.TrimSpace(figure), limit, isMost}, nil
}

// Check returns an error that lists each figure beyond its bound. A bound on precision or recall holds for every class that occurs.
func (e Evaluation) Check(bounds []Bound) error {
	type bounded struct {
		figure, about string
		value         float64
	}
	var all []bounded
	for _, figure := range e.Figures() {
		all = append(all, bounded{figure.Name, "", figure.Value})
	}
	for _, t := range e.Tallies {
		for _, c := range slices.DeleteFunc(classesOf(t), func(c class) bool { return c.Count == 0 }) {
			about := " of " + printable(c.Name)
			all = append(all, bounded{e.prefix(t) + "precision", about, float64(c.Precision)}, bounded{e.prefix(t) + "recall", about, float64(c.Recall)})
		}
	}
	var failures, names []string
	for _, b := range all {
		if !slices.Contains(names, b.figure) {
			names = append(names, b.figure)
		}
	}
	for _, bound := range bounds {
		if !slices.Contains(names, bound.Figure) {
			return fmt.Errorf("there is no figure %q to bound, only %s", bound.Figure, strings.Join(names, ", "))
		}
		for _, b := range all {
			holds, relation := b.value >= bound.Limit, "least"
			if bound.IsMost {
				holds, relation = b.value <= bound.Limit, "most"
			}
			if b.figure == bound.Figure && !holds {
				failures = append(failures, fmt.Sprintf("%s%s is %.6g, but it must be at %s %v", b.figure, b.about, b.value, relation, bound.Limit))
			}
		}
	}
	if failures != nil {
		return errors.New(strings.Join(failures, "\n\t"))
	}
	return nil
}
