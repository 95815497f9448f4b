package codegen

import (
	"strings"
	"unicode"
)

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
