package runtime

import (
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// Coder turns a string into classes. Trained weights depend on what each gives, so that must never change.
type Coder interface {
	// Append appends the classes of some text.
	Append(classes []int32, text string) []int32
}

// Category has a class for each name, and then one for any other text.
type Category struct{ Classes }

// Append appends one class.
func (c *Category) Append(classes []int32, text string) []int32 {
	if matches := c.Named(text); len(matches) == 1 {
		return append(classes, int32(matches[0]))
	}
	return append(classes, int32(len(c.Names)))
}

// Hashed spreads identifiers over some classes, and keeps the last for those that are missing.
type Hashed struct{ Classes int }

// Append appends one class.
func (h *Hashed) Append(classes []int32, text string) []int32 {
	if IsMissing(text) {
		return append(classes, int32(h.Classes-1))
	}
	var room [foldRoom]byte
	folded := appendFolded(room[:0], text)
	return append(classes, emptyHash.addPlain(unsafe.String(unsafe.SliceData(folded), len(folded))).below(h.Classes-1))
}

// textHash is FNV-1a, but takes whole characters.
type textHash uint64

const emptyHash, hashPrime textHash = 14695981039346656037, 1099511628211

func (h textHash) add(r rune) textHash { return (h ^ textHash(r)) * hashPrime }

// mostPlain is the most letters that one character stands for.
const mostPlain = 3

func (h textHash) addPlain(text string) textHash {
	for _, r := range text {
		var room [mostPlain]rune
		for _, letter := range appendPlain(room[:0], r) {
			h = h.add(letter)
		}
	}
	return h
}

func (h textHash) below(limit int) int32 { return int32(mix(uint64(h)) % uint64(limit)) }

// Words hashes the words of a text, then its pairs of words, and then its runs of letters. Class 0 stands for none.
type Words struct {
	Classes    int
	Longest    int  // the most that it gives
	IsPadded   bool // it always gives that many
	Pairs      bool
	MinLetters int // in a run; 0 for no runs
	MaxLetters int
}

// Append appends at least one class.
func (w *Words) Append(classes []int32, text string) []int32 {
	if IsMissingMark(text) {
		text = ""
	}
	start := len(classes)
	end := start + w.Longest
	for word, rest := cutWord(text); word != "" && len(classes) < end; word, rest = cutWord(rest) {
		classes = append(classes, w.class(emptyHash.addPlain(word)))
	}
	if w.Pairs {
		classes = w.appendPairs(classes, text, end)
	}
	for word, rest := cutWord(text); w.MinLetters > 0 && word != "" && len(classes) < end; word, rest = cutWord(rest) {
		classes = w.appendRuns(classes, word, end)
	}
	for len(classes) == start || w.IsPadded && len(classes) < end {
		classes = append(classes, 0)
	}
	return classes
}

func (w *Words) class(hash textHash) int32 { return 1 + hash.below(w.Classes-1) }

func (w *Words) appendPairs(classes []int32, text string, end int) []int32 {
	first, rest := cutWord(text)
	for second, rest := cutWord(rest); second != "" && len(classes) < end; second, rest = cutWord(rest) {
		classes = append(classes, w.class(emptyHash.addPlain(first).add(' ').addPlain(second)))
		first = second
	}
	return classes
}

func (w *Words) appendRuns(classes []int32, word string, end int) []int32 {
	var room [64]rune // a longer word is cut
	letters := room[:0]
	for _, r := range word {
		if len(letters)+mostPlain <= len(room) {
			letters = appendPlain(letters, r)
		}
	}
	for start := range letters {
		hash := emptyHash.add('#') // so that a run is not the word that it spells
		for i, letter := range letters[start:min(start+w.MaxLetters, len(letters))] {
			hash = hash.add(letter)
			if i+1 >= w.MinLetters && len(classes) < end {
				classes = append(classes, w.class(hash))
			}
		}
	}
	return classes
}

// cutWord returns the first word of a text, or "", and what follows it.
func cutWord(text string) (word, rest string) {
	start := -1
	for at, r := range text {
		isAlone := r != utf8.RuneError && standsAlone(r)
		isPart := !isAlone && (unicode.IsLetter(r) || unicode.IsDigit(r) || start >= 0 && unicode.IsMark(r))
		switch {
		case start >= 0 && !isPart:
			return text[start:at], text[at:]
		case isAlone:
			end := at + utf8.RuneLen(r)
			return text[at:end], text[end:]
		case start < 0 && isPart:
			start = at
		}
	}
	if start < 0 {
		return "", ""
	}
	return text[start:], ""
}

// standsAlone reports whether a character is a word in itself: a symbol, or of a script that has no spaces.
func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '$'
	}
	return unicode.In(r, unicode.Sc, unicode.So, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
