package tokens

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// Op is what a Step does to each piece of a text.
type Op int

// The ops, with the fields of Step that they read. The first two cut a piece into several, and the others rewrite it.
const (
	FindAdded Op = iota // takes out the tokens of Trie; Runes tells the characters of words
	Split               // cuts at the ends of Pattern's matches, as Joins and Drops say

	Replace     // puts Text for each match of Pattern
	Prepend     // Text
	EnsureStart // prepends Text unless the piece starts with it
	EnsureFirst // does so only at the start of the whole text
	TrimLeft
	TrimRight
	MapRunes     // changes each character as its Change in Runes says
	MapGraphemes // replaces each match of Pattern by the one of Strings that Trie gives it
	Reorder      // sorts each run of combining marks by their classes in Runes
	Compose      // joins the Pairs of characters; Runes is as for Reorder
)

// Step is a normaliser or a pre-tokeniser, or a part of one.
type Step struct {
	Op      Op
	Text    string
	Pattern Pattern
	Joins   Seams // between a match or a gap and the next, where Split does not cut
	Drops   Seams // after which it leaves the next out
	Runes   RuneTable
	Trie    Trie
	Strings Strings
	Pairs   PairTable
}

// Seams is a set of the ways in which matches and gaps follow each other.
type Seams int

// Seam returns the set with one way.
func Seam(wasMatch, isMatch bool) Seams {
	seam := Seams(1)
	if wasMatch {
		seam <<= 2
	}
	if isMatch {
		seam <<= 1
	}
	return seam
}

// stepMemory is what one step works in. Later steps are done with a piece before the step gets its next.
type stepMemory struct {
	matcher matcher
	output  []byte
}

// run takes a piece through the steps from one on, and then through the model. It is first if it starts the whole text.
func (e *encoder) run(step int, piece []byte, isFirst bool) {
	for ; len(piece) > 0 && step < len(e.Steps); step++ {
		switch s := &e.Steps[step]; s.Op {
		case FindAdded:
			e.findAdded(step, piece, isFirst)
			return
		case Split:
			e.split(step, piece, isFirst)
			return
		default:
			piece = s.rewrite(&e.memory[step], piece, isFirst)
		}
	}
	if len(piece) > 0 {
		e.cutWord(piece)
	}
}

func (e *encoder) split(step int, text []byte, isFirst bool) {
	s, m := &e.Steps[step], &e.memory[step].matcher
	m.start(&s.Pattern, text)
	start, wasMatch := 0, false
	for done := 0; done < len(text); {
		if len(e.tokens) >= e.enough {
			return
		}
		end, isMatch := m.next(text, done)
		seam := Seam(wasMatch, isMatch)
		if s.Joins&seam == 0 {
			e.run(step+1, text[start:done], isFirst && start == 0)
			start = done
		}
		if s.Drops&seam != 0 {
			start = end
		}
		done, wasMatch = end, isMatch
	}
	e.run(step+1, text[start:], isFirst && start == 0)
}

// findAdded takes the longest added token at the first place that has one, again and again.
func (e *encoder) findAdded(step int, text []byte, isFirst bool) {
	s, done := &e.Steps[step], 0
	root := s.Trie.root()
	for at := 0; at < len(text); {
		token, length := s.Trie.longest(root, text[at:])
		start, end := at, at+length
		at += max(length, 1)
		if length == 0 || e.has(token, IsWholeWord) && s.touchesWord(text[:start], text[end:]) {
			continue
		}
		before := text[min(done, start):start]
		if e.has(token, StripsLeft) {
			before = bytes.TrimRightFunc(before, unicode.IsSpace)
		}
		if e.has(token, StripsRight) {
			end = len(text) - len(bytes.TrimLeftFunc(text[max(end, done):], unicode.IsSpace))
		}
		e.run(step+1, before, isFirst && done == 0)
		e.tokens = append(e.tokens, token)
		done = end
	}
	e.run(step+1, text[done:], isFirst && done == 0)
}

func (s *Step) touchesWord(before, after []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRune(after)
	return s.Runes.at(last) != 0 || s.Runes.at(first) != 0
}
