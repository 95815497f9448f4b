package starter

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/netc/netc/dsl"
)

// This file writes the user's text as netc source.

var camelHump = regexp.MustCompile(`(\p{Ll}{2})(\p{Lu})`)

// words splits "Body Mass (g)" and bodyMassG alike.
func words(name string) []string {
	name = strings.ToLower(camelHump.ReplaceAllString(norm.NFC.String(name), "$1 $2"))
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namer hands out identifiers that differ from each other, from the language's own and from those in the templates.
// For each name that is taken, it holds the last number that was tried after it, or 1.
type namer map[string]int

// The names that a net's source uses for other things than its data.
const (
	namesOfLanguage  = "true false none inf not and or cosine_decay mse cross_entropy"
	namesOfTemplates = "numbers features hidden members logits probs scaled prediction last moves"
	namesOfPublished = "states context tokenizer vocab_size do_lower_case prompt base_model_prefix"
)

func newNamer() namer {
	taken := namer{}
	taken.reserve(namesOfLanguage)
	taken.reserve(namesOfTemplates)
	return taken
}

func (taken namer) reserve(names string) {
	for name := range strings.FieldsSeq(names) {
		taken[name] = 1
	}
}

func (taken namer) name(header string) string {
	base := identifier(strings.Join(words(header), "_"), "x")
	name := base
	for taken[name] > 0 {
		taken[base]++
		name = fmt.Sprintf("%s_%d", base, taken[base])
	}
	taken[name] = 1
	return name
}

func identifier(name, prefix string) string {
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) {
		return prefix + name
	}
	return name
}

// netName makes PenguinsRaw of data/penguins_raw.csv.gz.
func netName(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	var name strings.Builder
	for _, word := range words(stem) {
		first, size := utf8.DecodeRuneInString(word)
		name.WriteString(string(unicode.ToUpper(first)) + word[size:])
	}
	return identifier(cmp.Or(name.String(), "Model"), "Net")
}

// classType spells class(…).
func classType(names []string) string {
	if areIndices(names) {
		return fmt.Sprintf("class(%d)", len(names))
	}
	return "class(" + quotedList(names) + ")"
}

func quotedList(names []string) string {
	literals := make([]string, len(names))
	for i, name := range names {
		literals[i] = dsl.Quote(name)
	}
	return wrappedList(literals)
}

// wrappedList joins the arguments of a call, on as many lines as they need.
func wrappedList(items []string) string {
	const firstWidth, width = 70, 100
	var list strings.Builder
	room := firstWidth
	for i, item := range items {
		room -= len(item) + len(", ")
		if i > 0 && room < 0 {
			list.WriteString(",\n\t\t")
			room = width - len(item)
		} else if i > 0 {
			list.WriteString(", ")
		}
		list.WriteString(item)
	}
	return list.String()
}
