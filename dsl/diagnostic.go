package dsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// MaxDiagnostics is the number of faults after which a run gives up.
const MaxDiagnostics = 100

// Diagnostic is one fault in a source file.
type Diagnostic struct {
	Pos     Pos
	Message string
	Source  string   // the line that Pos is on
	Notes   []string // such as the calls that led there
}

// Diagnose returns a diagnostic for a place in the file.
func (f *File) Diagnose(pos Pos, message string) Diagnostic {
	start := strings.LastIndexByte(f.Text[:pos.Offset], '\n') + 1
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	return Diagnostic{Pos: pos, Message: message, Source: strings.Trim(line, "\r\ufeff")}
}

// String returns the message, the source line and a caret.
func (d Diagnostic) String() string { return d.Styled(fmt.Sprint, fmt.Sprint) }

// Styled is String with the first line and the caret passed through functions that may colour them.
func (d Diagnostic) Styled(heading, caret func(...any) string) string {
	const reach = 120 // of a long line, the characters shown on each side of the caret
	line := []rune(d.Source)
	column := min(int(d.Pos.Column)-1, len(line))
	start := max(column-reach, 0)
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[start:column]))
	excerpt := strings.Map(visible, string(line[start:min(column+reach, len(line))]))
	lines := append([]string{excerpt, indent + caret("^")}, d.Notes...)
	return heading(d.Pos.String()+": "+d.Message) + "\n    " + strings.Join(lines, "\n    ")
}

// visible replaces a character that a terminal would hide or obey.
func visible(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

// Diagnostics is all the faults of one run.
type Diagnostics []Diagnostic

// Error returns the full report.
func (ds Diagnostics) Error() string {
	reports := make([]string, len(ds))
	for i, d := range ds {
		reports[i] = d.String()
	}
	return strings.Join(reports, "\n")
}

// Err returns the faults in the order of their places, or nil if there are none.
func (ds Diagnostics) Err() error {
	if len(ds) == 0 {
		return nil
	}
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Path(), b.Pos.Path()), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	return ds
}
