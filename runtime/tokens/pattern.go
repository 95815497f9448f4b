package tokens

import (
	"slices"
	"unicode/utf8"
)

// Pattern is a regular expression that matches no empty string, as a deterministic automaton. State 0 is dead, and 1 the start.
// A move says whether a match ends before its character, which gives the pattern one character of look-ahead.
type Pattern struct {
	Classes RuneTable // class 0 is the end of the text
	Width   int       // the number of classes
	Moves   Words     // for each state and class: twice the next state, plus 1 for a match
	Starts  string    // 1 for each byte that a match may start with
}

// checkpointGap is the distance in bytes between the places at which a matcher notes its state.
const checkpointGap = 32

// matcher cuts a text into the matches of a pattern and the gaps between them.
type matcher struct {
	*Pattern
	states   int
	matchEnd int // of the match that ended the last gap

	// A search that reaches a checkpoint in the same state as an earlier one would fail from there as that did.
	// Stopping it keeps the time linear for any pattern.
	visited []bool
}

func (m *matcher) start(p *Pattern, text []byte) {
	m.Pattern = p
	m.states = len(p.Moves) / 4 / p.Width
	m.matchEnd = 0
	m.visited = resized(m.visited, len(text)/checkpointGap*m.states)
	clear(m.visited)
}

// next returns the end of the match or the gap that starts where the last one ended.
func (m *matcher) next(text []byte, from int) (end int, isMatch bool) {
	if m.matchEnd > from {
		return m.matchEnd, true
	}
	for at := from; at < len(text); at++ {
		if m.Starts[text[at]] == 0 {
			continue
		}
		m.matchEnd = m.match(text, at)
		switch {
		case m.matchEnd == 0:
		case at == from:
			return m.matchEnd, true
		default:
			return at, false
		}
	}
	return len(text), false
}

// match returns the end of the match that starts at a place, or 0.
func (m *matcher) match(text []byte, at int) (end int) {
	for state := 1; ; {
		class, size := 0, 0
		if at < len(text) {
			r := rune(text[at])
			size = 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRune(text[at:])
			}
			class = int(m.Classes.at(r))
		}
		move := m.Moves.At(state*m.Width + class)
		if move%2 == 1 {
			end = at
		}
		state = int(move / 2)
		at += size
		if state == 0 || at%checkpointGap < size && m.revisits(at, state) {
			return end
		}
	}
}

func (m *matcher) revisits(at, state int) bool {
	visited := &m.visited[(at/checkpointGap-1)*m.states+state]
	before := *visited
	*visited = true
	return before
}

// resized returns a slice of some length, in the same memory if that has room. Its elements may be anything.
func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }
