// Package report prints what the netc command measures, for people and as JSON.
package report

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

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
	object := map[string]number{}
	for _, figure := range f {
		object[figure.Name] = number(figure.Value)
	}
	return json.Marshal(object)
}

// number is a float64 that JSON spells as null if it is not finite.
type number float64

func (n number) isFinite() bool { return math.Abs(float64(n)) <= math.MaxFloat64 }

func (n number) MarshalJSON() ([]byte, error) {
	if !n.isFinite() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

func (n number) percent() string {
	if !n.isFinite() {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*n)
}

// printable quotes a name that would upset a table or a terminal.
func printable(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// String puts the figures on one line, where they align with those of the lines around it.
func (f Figures) String() string {
	cells := make([]string, len(f))
	for i, figure := range f {
		value := fmt.Sprintf("%#.4g", figure.Value)
		if strings.HasSuffix(figure.Name, "accuracy") {
			value = number(figure.Value).percent()
		} else if size := math.Abs(figure.Value); 1e4 <= size && size < 1e9 {
			value = fmt.Sprintf("%.0f", figure.Value)
		}
		cells[i] = fmt.Sprintf("%s %-9s", figure.Name, strings.TrimSuffix(value, "."))
	}
	return strings.TrimSpace(strings.Join(cells, " "))
}
