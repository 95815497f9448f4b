package tokenizer

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// Hugging Face's tokenizers draws on libraries of four versions of Unicode: 8 for BERT's categories, 9 for normal forms,
// 16 for regular expressions, and 17 for case, digits and graphemes. This file makes those from Go's tables, cut back
// to a fixed version so that the tokens do not depend on the toolchain, and lists the differences.

// runeSet is a set of characters.
type runeSet [unicode.MaxRune + 1]bool

// inVersion returns the characters of some tables that a version of Unicode had.
func inVersion(version string, tables ...*unicode.RangeTable) *runeSet {
	set, assigned := new(runeSet), new(runeSet)
	rangetable.Visit(rangetable.Assigned(version), func(r rune) { assigned[r] = true })
	for _, table := range tables {
		rangetable.Visit(table, func(r rune) { set[r] = assigned[r] })
	}
	return set
}

// listed yields the characters of a list such as "41-5A 5F".
func listed(list string) iter.Seq[rune] {
	parse := func(digits string) rune {
		r, _ := strconv.ParseInt(digits, 16, 32) // the lists are ours
		return rune(r)
	}
	return func(yield func(rune) bool) {
		for item := range strings.FieldsSeq(list) {
			ends := strings.Split(item, "-")
			for r, last := parse(ends[0]), parse(ends[len(ends)-1]); r <= last; r++ {
				if !yield(r) {
					return
				}
			}
		}
	}
}

func setOf(list string) *runeSet { return new(runeSet).with(list) }

func (s *runeSet) with(list string) *runeSet    { return s.mark(list, true) }
func (s *runeSet) without(list string) *runeSet { return s.mark(list, false) }

func (s *runeSet) mark(list string, isMember bool) *runeSet {
	for r := range listed(list) {
		s[r] = isMember
	}
	return s
}

func (s *runeSet) inverted() *runeSet {
	for r := range s {
		s[r] = !s[r]
	}
	return s
}

func (s *runeSet) all(yield func(rune) bool) {
	for r, isMember := range s {
		if isMember && !yield(rune(r)) {
			return
		}
	}
}

// ranges spells the set as what stands between a regular expression's brackets.
func (s *runeSet) ranges() string {
	var text strings.Builder
	for r := range s.all {
		if r == 0 || !s[r-1] {
			fmt.Fprintf(&text, `\x{%x}-`, r)
		}
		if r == unicode.MaxRune || !s[r+1] {
			fmt.Fprintf(&text, `\x{%x}`, r)
		}
	}
	return text.String()
}

// newIn16 has what versions 15.1 and 16 added to the categories that regular expressions may name, or "" for nothing.
var newIn16 = map[string]string{
	"Lu": "1C89 A7CB-A7CC A7DA A7DC 10D50-10D65",
	"Ll": "1C8A A7CD A7DB 10D70-10D85",
	"Lt": "",
	"Lm": "10D4E 10D6F 16D40-16D42 16D6B-16D6C",
	"Lo": `105C0-105F3 10D4A-10D4D 10D4F 10EC2-10EC4 11380-11389 1138B 1138E 11390-113B5 113B7 113D1 113D3 11BC0-11BE0
		13460-143FA 16100-1611D 16D43-16D6A 18CFF 1E5D0-1E5ED 1E5F0 2EBF0-2EE5D`,
	"M":  "897 10D69-10D6D 10EFC 113B8-113C0 113C2 113C5 113C7-113CA 113CC-113D0 113D2 113E1-113E2 11F5A 1611E-1612F 1E5EE-1E5EF",
	"Nd": "10D40-10D49 116D0-116E3 11BF0-11BF9 16130-16139 16D70-16D79 1CCF0-1CCF9 1E5F1-1E5FA",
	"Nl": "",
	"No": "",
	"P":  "1B4E-1B4F 1B7F 10D6E 113D4-113D5 113D7-113D8 11BE1 16D6D-16D6F 1E5FF",
	"S": `2427-2429 2FFC-2FFF 31E4-31E5 31EF 10D8E-10D8F 1CC00-1CCEF 1CD00-1CEB3 1F8B2-1F8BB 1F8C0-1F8C1 1FA89 1FA8F
		1FABE 1FAC6 1FADC 1FADF 1FAE9 1FBCB-1FBEF`,
	"Z": "",
}

// category returns some general categories of Unicode 16, or nil if one is not known.
func category(names ...string) *runeSet {
	var tables []*unicode.RangeTable
	added := ""
	for _, name := range names {
		before := len(tables)
		for part, list := range newIn16 {
			if part == name || part[:1] == name {
				tables = append(tables, unicode.Categories[part])
				added += " " + list
			}
		}
		if len(tables) == before {
			return nil
		}
	}
	return inVersion("15.0.0", tables...).with(added)
}

const (
	spaces           = "9-D 20 85 A0 1680 2000-200A 2028-2029 202F 205F 3000"
	connectors       = "5F 203F-2040 2054 FE33-FE34 FE4D-FE4F FF3F"
	enclosedLetters  = "24B6-24E9 1F130-1F149 1F150-1F169 1F170-1F189"
	asciiPunctuation = "21-2F 3A-40 5B-60 7B-7E"
	bertIdeographs   = "3400-4DBF 4E00-9FFF F900-FAFF 20000-2A6DF 2A700-2B81F 2B920-2CEAF 2F800-2FA1F"
)

func wordCharacters() *runeSet {
	return category("L", "M", "Nd", "Nl").with(connectors).with(enclosedLetters)
}

// rustWordCharacters is \w in the patterns that the library has built in, and onigurumaWordCharacters in those of a file.
func rustWordCharacters() *runeSet      { return wordCharacters().with("200C-200D") }
func onigurumaWordCharacters() *runeSet { return wordCharacters().with("B2-B3 B9 BC-BE") }

func numerals() *runeSet { return category("N").with("11DE0-11DE9 16FF4-16FF6") }

func punctuation() *runeSet {
	return inVersion("8.0.0", unicode.P).with(asciiPunctuation).with("166D 111C9")
}

func bertControls() *runeSet {
	return inVersion("8.0.0", unicode.Cc, unicode.Cf, unicode.Co).with("FFFD").without("9-A D")
}

func bertAccents() *runeSet {
	return inVersion("8.0.0", unicode.Mn).with("1734 1171E").without("1885-1886 A9BD 111C9")
}

func combiningMarks() *runeSet {
	return inVersion("9.0.0", unicode.M).with("1CF2-1CF3").without("111C9")
}

// lowerCase returns the characters of Unicode 17 that have another in lower case, whatever stands beside them.
func lowerCase() map[rune]string {
	lower := map[rune]string{}
	for r := range inVersion("15.0.0", unicode.L, unicode.Nl, unicode.So).all {
		if unicode.ToLower(r) != r {
			lower[r] = string(unicode.ToLower(r))
		}
	}
	lower['İ'] = "i\u0307"
	for capitals, small := range map[string]rune{ // the first of as many small letters
		"1C89": 0x1C8A, "A7CB": 0x264, "A7CC": 0xA7CD, "A7CE": 0xA7CF, "A7D2": 0xA7D3, "A7D4": 0xA7D5, "A7DA": 0xA7DB, "A7DC": 0x19B,
		"10D50-10D65": 0x10D70, "16EA0-16EB8": 0x16EBB,
	} {
		for r := range listed(capitals) {
			lower[r] = string(small)
			small++
		}
	}
	return lower
}
