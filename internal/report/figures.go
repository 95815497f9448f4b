// Package report prints what the netc command measures, for people and as JSON.
package report

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/netc/netc/internal/score"
)

// Figures is a list of measurements. As JSON it is an object, with null for what is not a finite number.
type Figures []score.Figure

// WithLoss returns a copy that starts with a loss.
func (f Figures) WithLoss(loss float32) Figures {
	return append(Figures{{Name: "loss", Value: float64(loss)}}, f...)
}

// Prefixed returns a copy with a prefix on each name.
func (f Figures) Prefixed(prefix string) Figures {
	prefixed := make(Figures, len(f))
	for i, figure := range f {
		prefixed[i] = score.Figure{Name: prefix + figure.Name, Value: figure.Value}
	}
	return prefixed
}

// MarshalJSON implements json.Marshaler.
func (f Figures) MarshalJSON() ([]byte, error) {
	object := map[string]*float64{}
	for _, figure := range f {
		if object[figure.Name] = nil; !math.IsNaN(figure.Value) && !math.IsInf(figure.Value, 0) {
			object[figure.Name] = &figure.Value
		}
	}
	return json.Marshal(object)
}

// String puts the figures on one line, where they align with those of the lines around it.
func (f Figures) String() string {
	cells := make([]string, len(f))
	for i, figure := range f {
		value := fmt.Sprintf("%#.4g", figure.Value)
		if strings.HasSuffix(figure.Name, "accuracy") {
			value = fmt.Sprintf("%.2f%%", 100*figure.Value)
		}
		cells[i] = fmt.Sprintf("%s %-9s", figure.Name, strings.TrimSuffix(value, "."))
	}
	return strings.TrimSpace(strings.Join(cells, " "))
}
