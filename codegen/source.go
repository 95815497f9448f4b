package codegen

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

// source is Go text being written.
type source struct{ bytes.Buffer }

func (s *source) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

func indented(statements []string) string {
	var b strings.Builder
	for _, statement := range statements {
		for line := range strings.Lines(statement) {
			b.WriteByte('\t')
			b.WriteString(line)
		}
	}
	return b.String()
}

// comment returns users' text as line comments that no tool takes for a directive.
func comment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) || r == '\t' {
				return r
			}
			return ' '
		}, line)
		b.WriteString(strings.TrimSpace("// "+strings.ReplaceAll(line, "+build", "+ build")) + "\n")
	}
	return b.String()
}
