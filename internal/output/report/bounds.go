package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/internal/commands/score"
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

// measurement is a figure, which may be that of one class.
type measurement struct {
	score.Figure
	ofClass string
}

// measurements returns the figures, and the precision and the recall of every class that occurs.
func (e Evaluation) measurements() (all []measurement) {
	for _, figure := range e.Figures() {
		all = append(all, measurement{Figure: figure})
	}
	for _, t := range e.Tallies {
		for _, c := range slices.DeleteFunc(classesOf(t), func(c class) bool { return c.Count == 0 }) {
			figures := Figures{{Name: score.Precision, Value: float64(c.Precision)}, {Name: score.Recall, Value: float64(c.Recall)}}
			for _, figure := range figures.Prefixed(e.prefix(t)) {
				all = append(all, measurement{figure, " of " + printable(c.Name)})
			}
		}
	}
	return all
}

// Check returns an error that lists each figure beyond its bound. A bound on precision or recall holds for every class that occurs.
func (e Evaluation) Check(bounds []Bound) error {
	var failures, names []string
	all := e.measurements()
	for _, m := range all {
		if !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	for _, bound := range bounds {
		if !slices.Contains(names, bound.Figure) {
			return fmt.Errorf("there is no figure %q to bound, only %s", bound.Figure, strings.Join(names, ", "))
		}
		for _, m := range all {
			holds := m.Value >= bound.Limit
			relation := "least"
			if bound.IsMost {
				holds = m.Value <= bound.Limit
				relation = "most"
			}
			if m.Name == bound.Figure && !holds {
				failures = append(failures, fmt.Sprintf("%s%s is %.6g, but it must be at %s %v", m.Name, m.ofClass, m.Value, relation, bound.Limit))
			}
		}
	}
	if failures != nil {
		return errors.New(strings.Join(failures, "\n\t"))
	}
	return nil
}
