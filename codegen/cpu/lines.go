package cpu

import (
	"slices"
	"strconv"
	"strings"
)

// line is a line of assembly, taken apart so that it can be compared with others.
type line struct {
	shape *shape
	words []word
}

func (l line) isErased() bool { return l.shape == nil }

// shape is the text of a line with a hole for each word.
type shape struct{ text string }

const hole = '\x00'

// word is what a macro may take as an argument: a name, a number, or the sum of a parameter and a number.
type word struct {
	name        string
	number      int
	isParameter bool
}

// shapes holds each shape once, so that pointers compare them.
type shapes map[string]*shape

func (s shapes) intern(text []byte) *shape {
	known := s[string(text)]
	if known == nil {
		known = &shape{string(text)}
		s[known.text] = known
	}
	return known
}

// call returns the shape of a call of a macro.
func (s shapes) call(macro string, arguments int) *shape {
	return s.intern([]byte("\t" + macro + "(" + strings.Join(slices.Repeat([]string{string(hole)}, arguments), ",") + ")"))
}

func (s shapes) parse(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n"))
	words := make([]word, 0, 4*cap(lines))
	var form []byte
	for rest := range strings.Lines(text) {
		first := len(words)
		form = form[:0]
		for rest = strings.TrimSuffix(rest, "\n"); rest != ""; {
			length := wordLength(form, rest)
			if length == 0 {
				form = append(form, rest[0])
				rest = rest[1:]
				continue
			}
			form = append(form, hole)
			words = append(words, newWord(rest[:length]))
			rest = rest[length:]
		}
		lines = append(lines, line{s.intern(form), words[first:]})
	}
	return lines
}

// wordLength returns the length of the word that rest starts with, or 0. Mnemonics are no
// words, nor are the lanes, scales and shifts for which the assembler takes only a plain number.
func wordLength(before []byte, rest string) (length int) {
	previous := byte(' ') // so that a label is a word
	if len(before) > 0 {
		previous = before[len(before)-1]
	}
	switch previous {
	case ' ', '(', ',', '$', '+':
	case '[':
		if isDigit(rest[0]) {
			return 0
		}
	default:
		return 0
	}
	if rest[0] == '-' {
		length++
	}
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	return length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' || c == '_'
}

func newWord(text string) word {
	if (isDigit(text[0]) || text[0] == '-') && !strings.HasPrefix(text, "0x") {
		if number, err := strconv.Atoi(text); err == nil {
			return word{number: number}
		}
	}
	return word{name: text}
}

func (l line) appendTo(text []byte) []byte {
	words := l.words
	for _, c := range []byte(l.shape.text) {
		if c == hole {
			text = words[0].appendTo(text)
			words = words[1:]
		} else {
			text = append(text, c)
		}
	}
	return text
}

func (w word) appendTo(text []byte) []byte {
	text = append(text, w.name...)
	switch {
	case w.name != "" && w.number == 0:
		return text
	case w.name != "" && w.number > 0:
		text = append(text, '+')
	}
	return strconv.AppendInt(text, int64(w.number), 10)
}
