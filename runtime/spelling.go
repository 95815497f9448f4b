package runtime

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// This file says how people and their tools spell a class or a missing value. netc reads tables by it, and packages JSON.

// MissingClass is the usual name for a class that takes the missing values.
const MissingClass = "missing"

// missingSpellings go from the surest to those that most often mean something else.
var missingSpellings = []string{
	MissingClass, "", `\n`, "<na>", "#n/a", "#na", "-nan",
	"nan", "null", "n.a.", "n/a", "?", "na",
	"none", "nil", "-", "--", "–", "—", ".", "..",
}

// The ranks at which the second and the third of those lines start.
const (
	firstWord  = 7
	firstVague = 13
)

// MissingRank orders the spellings of a missing value, from 0 for the surest. It is -1 for any other text.
func MissingRank(text string) int {
	text = strings.TrimFunc(text, IsGap)
	return slices.IndexFunc(missingSpellings, func(word string) bool { return len(text) == len(word) && strings.EqualFold(text, word) })
}

// IsMissingMark reports whether text stands for a missing value wherever it is.
func IsMissingMark(text string) bool { return ranksBefore(text, firstWord) }

// IsMissing adds the words that spreadsheets, R, pandas and databases use, although NA is also a region and Null a surname.
func IsMissing(text string) bool { return ranksBefore(text, firstVague) }

// MayBeMissing adds the spellings that often name a class, such as "None" and "-", but never a number.
func MayBeMissing(text string) bool { return MissingRank(text) >= 0 }

func ranksBefore(text string, limit int) bool {
	rank := MissingRank(text)
	return 0 <= rank && rank < limit
}

// isLeadingGroup reports whether some digits can stand before a number's first separator of thousands.
func isLeadingGroup(digits string) bool {
	return 1 <= len(digits) && len(digits) <= 3 && digits[0] != '0'
}

// IsGap reports whether a character shows as a space, or not at all.
func IsGap(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == '\u200b'
}

// Fold drops what differs between spellings of one class: case, spacing, the width of a letter, and 1.0 for 1.
func Fold(name string) string { return string(appendFolded(nil, name)) }

// foldRoom is the bytes of a name that can be folded on the stack.
const foldRoom = 256

// appendFolded is Fold into an empty buffer.
func appendFolded(folded []byte, name string) []byte {
	isAfterGap := false
	for _, r := range name {
		if IsGap(r) {
			isAfterGap = len(folded) > 0
			continue
		}
		if isAfterGap {
			folded = append(folded, ' ')
		}
		folded = utf8.AppendRune(folded, unicode.ToLower(narrow(r)))
		isAfterGap = false
	}
	return folded[:wholeLength(unsafe.String(unsafe.SliceData(folded), len(folded)))]
}

// wholeLength returns the length of some text without its fraction, if it is a whole number such as 1.0.
func wholeLength(text string) int {
	at := strings.IndexAny(text, ".,")
	if at <= 0 || strings.Trim(text[at+1:], "0") != "" || CouldBeThousands(text[:at], text[at+1:]) {
		return len(text)
	}
	if digits := strings.TrimLeft(text[:at], "+-"); digits == "" || strings.Trim(digits, "0123456789") != "" {
		return len(text)
	}
	return at
}

// narrow turns the full-width forms of ASCII into ASCII.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// CouldBeThousands reports whether a point or a comma between two runs of digits could separate thousands.
func CouldBeThousands(before, after string) bool {
	if len(after) != 3 {
		return false
	}
	before = strings.TrimLeft(before, "+-")
	return isLeadingGroup(before) && !strings.ContainsFunc(after, func(r rune) bool { return r < '0' || r > '9' })
}
