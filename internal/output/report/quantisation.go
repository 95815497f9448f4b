package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Quantisation compares weights of few bits with the floats that they come from.
type Quantisation struct {
	Path           string
	Layers         []QuantisedLayer
	Float, Rounded Measures
	Examples       int     // on which the two were measured, or 0
	Error          float64 // the outputs' relative error
}

// QuantisedLayer is a weight, or a product that has none.
type QuantisedLayer struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`   // of the weight
	IsShort bool   `json:"short,omitempty"`  // the weight, or else one operand, has 7 bits
	Inputs  string `json:"inputs,omitempty"` // static, dynamic or float; empty for a table
}

// Measures are those of one model.
type Measures struct {
	Bytes   int
	Seconds float64 // of one prediction, or 0
	Figures Figures // nil without targets
}

// MarshalJSON implements json.Marshaler.
func (m Measures) MarshalJSON() ([]byte, error) {
	object := map[string]number{"bytes": number(m.Bytes)}
	if m.Seconds > 0 {
		object["seconds"] = number(m.Seconds)
	}
	for _, figure := range m.Figures {
		object[figure.Name] = number(figure.Value)
	}
	return json.Marshal(object)
}

// MarshalJSON implements json.Marshaler.
func (q Quantisation) MarshalJSON() ([]byte, error) {
	object := map[string]any{"out": q.Path, "layers": append([]QuantisedLayer{}, q.Layers...), "float": q.Float, "quantized": q.Rounded}
	if q.Examples > 0 {
		object["examples"] = q.Examples
		object["error"] = number(q.Error)
	}
	return json.Marshal(object)
}

// String has a line for each form that some layers take, and one for each model.
func (q Quantisation) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	q.writeForms(table)
	for i, m := range []Measures{q.Float, q.Rounded} {
		fmt.Fprintf(table, "%s\t%s", []string{"float32", "quantised"}[i], humanize.Bytes(uint64(m.Bytes)))
		if q.Examples > 0 {
			fmt.Fprintf(table, "\t%s", humanize.SIWithDigits(m.Seconds, 2, "s"))
		}
		if m.Figures != nil {
			fmt.Fprintf(table, "\t%s", m.Figures)
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a builder never fails
	if q.Examples > 0 {
		fmt.Fprintf(&text, "the outputs differ by %s on %s; ", number(q.Error).percent(), english.Plural(q.Examples, "example", ""))
	}
	return text.String() + "wrote " + q.Path
}

func (q Quantisation) writeForms(table *tabwriter.Writer) {
	const mostNames = 3
	var forms []string
	names := map[string][]string{}
	for _, layer := range q.Layers {
		form := layer.form()
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
		names[form] = append(names[form], printable(layer.Name))
	}
	for _, form := range forms {
		some := names[form]
		list := strings.Join(some[:min(len(some), mostNames)], ", ")
		if len(some) > mostNames {
			list += fmt.Sprintf(" and %d more", len(some)-mostNames)
		}
		fmt.Fprintf(table, "%s\t%s\n", form, list)
	}
	if forms != nil {
		fmt.Fprintln(table)
	}
}

func (l QuantisedLayer) form() string {
	weights := cmp.Or(l.Type, "no weights")
	if l.IsShort {
		weights += " (7 bits)"
	}
	if l.Inputs == "" {
		return weights + " table"
	}
	return weights + ", " + l.Inputs + " inputs"
}
