package starter

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/data"
)

// This file writes the declarations of a table's inputs.

// field is an input or a target.
type field struct {
	Name, Rest string
	Comments   []string
}

// listsName is the file for the lists of classes that are too long to read past.
const listsName = "categories.net"

// declareInput returns the name that it gives an input.
func (t *tablePlan) declareInput(in input, target *profile) string {
	p := in.columns[0]
	var f field
	switch {
	case in.isNumbered:
		f.Name = t.taken.name(strings.TrimRight(p.header, "0123456789"))
		f.Comments = []string{data.Plain(fmt.Sprintf("The columns %s to %s.", p.header, in.columns[len(in.columns)-1].header))}
	case len(in.columns) > 1:
		f.Name = t.taken.name(map[kind]string{quantity: "quantities", category: "categories", moment: "when"}[in.kind])
	default:
		f.Name = t.taken.name(p.header)
		t.warnOfSlips(f.Name, in.classes)
		if in.isPlain() {
			f.Comments = []string{p.span()}
		}
	}
	for _, p := range in.columns {
		switch suspicion := p.suspicion(target); {
		case suspicion == "" || in.isNumbered:
		case len(in.columns) > 1:
			t.warnings = append(t.warnings, "check "+data.Plain(p.header)+". "+suspicion)
		default:
			f.Comments = append(f.Comments, suspicion)
			t.warnings = append(t.warnings, "check "+f.Name+". "+suspicion)
		}
	}
	f.Rest = t.spell(f.Name, in)
	t.Inputs = append(t.Inputs, f)
	return f.Name
}

func (t *tablePlan) warnOfSlips(name string, classes []class) {
	if rare := singletons(classes); len(rare) > 0 {
		t.warnings = append(t.warnings, fmt.Sprintf("check %s. Only one row has %s, which may be a slip.", name, data.Quote(rare...)))
	}
}

// spell returns a declaration after its name: its shape, its kind, its columns unless the name finds them, and its rows.
func (t *tablePlan) spell(name string, in input) string {
	var parts []string
	if size := max(in.values(), in.length); size > 1 {
		parts = append(parts, fmt.Sprintf("[%d]", size))
	}
	if in.typed != "" {
		parts = append(parts, in.typed)
	} else if in.classes != nil {
		parts = append(parts, t.categoryType(name, in.classes))
	}
	switch first := in.columns[0]; {
	case in.isNumbered && name+"0" == first.header:
	case in.isNumbered:
		parts = append(parts, "from "+dsl.Quote(first.header))
	case in.values() > 1 || len(in.columns) > 1 || !t.finds(name, first):
		parts = append(parts, "from "+columnList(in.columns))
	}
	if in.lags != nil {
		parts = append(parts, "at "+spellLags(in.lags))
	}
	return strings.Join(parts, " ")
}

// finds reports whether the readers take a name for that of one column alone.
func (t *tablePlan) finds(name string, p *profile) bool {
	simple := data.Simplify(p.header)
	return data.Simplify(name) == simple && t.spellings[simple] == 1
}

func (t *tablePlan) categoryType(name string, classes []class) string {
	const mostInline = 30
	names := quotedList(namesOf(classes))
	if len(classes) <= mostInline {
		return "category(" + names + ")"
	}
	constant := t.taken.name(name + " values")
	t.Lists = append(t.Lists, fmt.Sprintf("const %s = [%s]\n", constant, strings.ReplaceAll(names, "\t\t", "\t")))
	return "category(" + constant + ")"
}

func spellLags(lags []int) string {
	if first := lags[0]; len(lags) == 1-first && len(lags) > 2 {
		return fmt.Sprintf("range(%d, 1)", first)
	}
	numbers := make([]string, len(lags))
	for i, lag := range lags {
		numbers[i] = strconv.Itoa(lag)
	}
	return "[" + wrappedList(numbers) + "]"
}

// columnList spells the name of a column, or a list of several.
func columnList(columns []*profile) string {
	var headers []string
	for _, p := range columns {
		headers = append(headers, p.header)
	}
	if len(headers) > 1 {
		return "[" + quotedList(headers) + "]"
	}
	return quotedList(headers)
}
