// Package report prints what the netc command measures, for people and as JSON.
package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/netc/netc/internal/commands/score"
)

// Figures is a list of measurements. As JSON it is an object, with null for what is not a finite number.
type Figures []score.Figure

// The figures that pictures look for.
const (
	epochName          = "epoch"
	lossName           = "loss"
	validationLossName = "validation_loss"
)

func epochFigure(epoch int) score.Figure   { return score.Figure{Name: epochName, Value: float64(epoch)} }
func lossFigure(loss float32) score.Figure { return score.Figure{Name: lossName, Value: float64(loss)} }

func (f Figures) index(name string) int {
	return slices.IndexFunc(f, func(figure score.Figure) bool { return figure.Name == name })
}

// value returns NaN for a figure that is not in the list.
func (f Figures) value(name string) float64 {
	if i := f.index(name); i >= 0 {
		return f[i].Value
	}
	return math.NaN()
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
		cells[i] = fmt.Sprintf("%s %-9s", figure.Name, spell(figure))
	}
	return strings.TrimSpace(strings.Join(cells, " "))
}

// spell returns the value of a named figure, or a dash if it is not in the list.
func (f Figures) spell(name string) string {
	if i := f.index(name); i >= 0 {
		return spell(f[i])
	}
	return "-"
}

func spell(figure score.Figure) string {
	if strings.HasSuffix(figure.Name, score.Accuracy) {
		return number(figure.Value).percent()
	}
	if size := math.Abs(figure.Value); 1e4 <= size && size < 1e9 {
		return fmt.Sprintf("%.0f", figure.Value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.4g", figure.Value), ".")
}
