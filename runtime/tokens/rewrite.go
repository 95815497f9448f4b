package tokens

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"
)

// Normalise returns a text after some steps that rewrite.
func Normalise(steps []Step, text string) string {
	piece := []byte(text)
	for i := 0; i < len(steps) && len(piece) > 0; i++ {
		piece = steps[i].rewrite(new(stepMemory), piece, true)
	}
	return string(piece)
}

// rewrite returns a part of the text, or else the memory's output.
func (s *Step) rewrite(memory *stepMemory, text []byte, isFirst bool) []byte {
	out := memory.output[:0]
	switch s.Op {
	case TrimLeft:
		return bytes.TrimLeftFunc(text, unicode.IsSpace)
	case TrimRight:
		return bytes.TrimRightFunc(text, unicode.IsSpace)
	case Prepend, EnsureStart, EnsureFirst:
		isThere := string(text[:min(len(s.Text), len(text))]) == s.Text
		if isThere && s.Op != Prepend || !isFirst && s.Op == EnsureFirst {
			return text
		}
		out = append(append(out, s.Text...), text...)
	case Replace, MapGraphemes:
		out = s.replace(out, text, &memory.matcher)
	case MapRunes:
		out = s.mapRunes(out, text)
	case Reorder:
		out = s.reorder(out, text)
	case Compose:
		out = s.compose(out, text)
	}
	memory.output = out
	return out
}

func (s *Step) replace(out, text []byte, m *matcher) []byte {
	m.start(&s.Pattern, text)
	for done := 0; done < len(text); {
		end, isMatch := m.next(text, done)
		switch {
		case !isMatch:
			out = append(out, text[done:end]...)
		case s.Op == Replace:
			out = append(out, s.Text...)
		default:
			out = s.mapGrapheme(out, text[done:end])
		}
		done = end
	}
	return out
}

// LongestKey is the most bytes that MapGraphemes takes as a whole. It maps a longer grapheme character by character.
const LongestKey = 5

// mapGrapheme replaces all of a short grapheme if a key starts it, even one that leaves some over.
func (s *Step) mapGrapheme(out, grapheme []byte) []byte {
	if len(grapheme) <= LongestKey {
		if value, length := s.Trie.longest(s.Trie.root(), grapheme); length > 0 {
			return append(out, s.Strings.at(value)...)
		}
	}
	for len(grapheme) > 0 {
		_, size := utf8.DecodeRune(grapheme)
		if value := s.Trie.find(grapheme[:size]); value != None {
			out = append(out, s.Strings.at(value)...)
		} else {
			out = append(out, grapheme[:size]...)
		}
		grapheme = grapheme[size:]
	}
	return out
}

// Change is what MapRunes does to a character.
type Change = uint32

// The changes.
const (
	Keep        Change = iota
	SpaceOut           // put a space on each side
	FirstString        // replace it by the first of the step's Strings; the others follow
)

// nextListed returns the first character from a place on whose word in Runes is not 0, or else the end of the text.
func (s *Step) nextListed(text []byte, from int) (at, size int, word uint32) {
	for at = from; at < len(text); at += size {
		r := rune(text[at])
		size = 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[at:])
		}
		word = s.Runes.at(r)
		if word != 0 {
			return at, size, word
		}
	}
	return at, 0, 0
}

func (s *Step) mapRunes(out, text []byte) []byte {
	for done := 0; done < len(text); {
		at, size, change := s.nextListed(text, done)
		out = append(out, text[done:at]...)
		done = at + size
		switch {
		case change == SpaceOut:
			out = append(append(append(out, ' '), text[at:done]...), ' ')
		case change >= FirstString:
			out = append(out, s.Strings.at(int32(change-FirstString))...)
		}
	}
	return out
}

// JoinsBack is set, above its combining class, in the word of each character that is the second of a pair.
const JoinsBack = 1 << 8

// firstClass returns the combining class and the size of a text's first character, or zeros if it is empty.
func (s *Step) firstClass(text []byte) (class uint32, size int) {
	r, size := utf8.DecodeRune(text)
	return s.Runes.at(r) % JoinsBack, size
}

func (s *Step) reorder(out, text []byte) []byte {
	for done := 0; done < len(text); {
		at, size, word := s.nextListed(text, done)
		if word%JoinsBack == 0 {
			out = append(out, text[done:at+size]...)
			done = at + size
			continue
		}
		out = s.appendSorted(append(out, text[done:at]...), text[at:])
		done = len(out)
	}
	return out
}

// appendSorted appends the marks that start a text. It takes a pass for each class among them, and Unicode has some fifty.
func (s *Step) appendSorted(out, text []byte) []byte {
	for wanted := uint32(0); wanted != math.MaxUint32; {
		next := uint32(math.MaxUint32)
		for rest := text; ; {
			class, size := s.firstClass(rest)
			if class == 0 {
				break
			}
			if class == wanted {
				out = append(out, rest[:size]...)
			} else if class > wanted {
				next = min(next, class)
			}
			rest = rest[size:]
		}
		wanted = next
	}
	return out
}

func (s *Step) compose(out, text []byte) []byte {
	for done := 0; done < len(text); {
		at, _, _ := s.nextListed(text, done)
		_, size := utf8.DecodeLastRune(text[done:at])
		out = append(out, text[done:at-size]...)
		out, done = s.composeFrom(out, text, at-size)
	}
	return out
}

// composeFrom appends one character, joined to those that can join it, and the marks that cannot.
func (s *Step) composeFrom(out, text []byte, at int) (_ []byte, end int) {
	starter, size := utf8.DecodeRune(text[at:])
	start := len(out)
	var blocking uint32 // the class of the last mark that stayed apart
	for end = at + size; end < len(text); end += size {
		var r rune
		r, size = utf8.DecodeRune(text[end:])
		class := s.Runes.at(r) % JoinsBack
		joined := s.Pairs.find(starter, r)
		if joined != None && (blocking == 0 || blocking < class) {
			starter = joined
			continue
		}
		if class == 0 {
			break
		}
		out = utf8.AppendRune(out, r)
		blocking = class
	}
	marks := len(out) - start
	out = utf8.AppendRune(out, starter)
	copy(out[len(out)-marks:], out[start:start+marks])
	utf8.EncodeRune(out[start:], starter)
	return out, end
}
