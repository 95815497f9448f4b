package starter

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	rt "github.com/netc/netc/runtime"
)

// This file sizes each kind of input for the values that a column has.

// kind is how a column's cells become numbers.
type kind int

const (
	quantity kind = iota
	category
	moment
	prose
)

// input is the columns that one input takes, and how.
type input struct {
	columns []*profile
	kind    kind
	typed   string  // the kind as the source spells it, unless the classes do
	classes []class // that a category lists
	size    int     // how many classes a category or a text has in the net
	length  int     // the words that are kept of a text
	lags    []int   // the rows of a series that it takes, or nil for the example's own

	isNumbered  bool
	isPublished bool // whether a published model reads it
}

// withOption spells a kind with what a survey has settled about its cells.
func withOption(keyword, option string) string {
	if option == "" {
		return keyword
	}
	return keyword + "(" + option + ")"
}

// listed is a category with a further class, for all that is new or blank.
func listed(classes []class) input {
	return input{kind: category, classes: classes, size: len(classes) + 1}
}

// hashedInto is a category of too many values to list. With four classes for each, about one in five shares its class.
func hashedInto(values int) input {
	const most = 1 << 20
	size := min(powerOfTwo(4*values), most)
	return input{kind: category, typed: fmt.Sprintf("hashed(%d)", size), size: size}
}

// powerOfTwo rounds up.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// mostWords bounds the words of a text, together with the pairs of them.
const mostWords = 512

func (p *profile) asProse() input {
	const (
		shortest           = 8
		smallest, greatest = 1 << 10, 1 << 16
	)
	lengths := []float64{shortest}
	for _, cell := range p.sampled {
		lengths = append(lengths, float64(2*len(wordsOf(cell))))
	}
	in := input{kind: prose, length: min(powerOfTwo(int(nearlyAll(lengths))), mostWords)}
	in.size = min(max(powerOfTwo(2*p.filled()), smallest), greatest)
	in.typed = fmt.Sprintf("words(%d, pairs: true)", in.size)
	return in
}

// wordsOf returns the hash of each word of a text.
func wordsOf(text string) []int32 {
	words := rt.Words{Classes: 1 << 30, Longest: mostWords}
	return words.Append(nil, text)
}

// isProse tells sentences from names and codes, by the words in a value.
func (p *profile) isProse() bool {
	const enough, charactersInWord = 2.5, 2
	count := 0
	for value := range p.values {
		if strings.ContainsFunc(value, isUnspaced) {
			count += len(wordsOf(value)) / charactersInWord
		} else {
			count += len(strings.Fields(value))
		}
	}
	return float64(count) >= enough*float64(len(p.values))
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// recurring keeps the classes with enough rows to learn from. The others train the class for new values.
func recurring(classes []class) []class {
	const enough = 3
	return slices.DeleteFunc(classes, func(c class) bool { return c.count < enough })
}
