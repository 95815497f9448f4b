package data

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// This file compares the user's text, and keeps it text wherever it is written.

// Simplify drops what differs between spellings of a column's name: "Fixed Acidity" and fixed_acidity, "x[0]" and x0.
func Simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if rt.IsGap(r) || strings.ContainsRune("_-.[]()#", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, spelling.OneForm(name))
}

// Tidy returns text on one line, with single spaces and without what a terminal or an editor would act on.
func Tidy(text string) string {
	return norm.NFC.String(strings.Join(strings.FieldsFunc(text, rt.IsGap), " "))
}

// Plain is Tidy for a message or a comment, which must be UTF-8.
func Plain(text string) string { return strings.ToValidUTF8(Tidy(text), "\ufffd") }

// Quote lists a few of the user's names for a message.
func Quote(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.60q", name)
	}
	return abridge(quoted)
}

// abridge lists a few of many names.
func abridge(names []string) string {
	const shown = 12
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-(shown-1))
}

// NotUTF8 explains text in another encoding.
func NotUTF8(text string) error {
	return fmt.Errorf(`%s is not UTF-8; save the file in that encoding (in Excel, as "CSV UTF-8")`, Quote(text))
}

// guard puts an apostrophe before text that a spreadsheet would run as a formula.
func guard(text string) string {
	const formulaStarts = "=+-@\t\r"
	if len(text) > 1 && strings.IndexAny(strings.TrimLeft(text, " "), formulaStarts) == 0 {
		if _, isNumber := ParseNumber(text); !isNumber {
			return "'" + text
		}
	}
	return text
}

func unguard(text string) string {
	if rest, found := strings.CutPrefix(text, "'"); found && guard(rest) == text {
		return rest
	}
	return text
}

func variableNames(variables []*ir.Variable) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.Name
	}
	return abridge(names)
}
