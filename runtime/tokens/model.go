package tokens

import (
	"math"
	"slices"
	"unicode/utf8"
)

// Algorithm is a way to cut a word into tokens.
type Algorithm int

// The algorithms.
const (
	WordPiece Algorithm = iota
	BPE
	Unigram
)

// Model cuts words into tokens.
type Model struct {
	Algorithm  Algorithm
	Vocabulary Trie    // for BPE, only its symbols and some words that are known to give one token
	Unknown    int32   // or None
	Bytes      []int32 // the token, or None, for each byte of what would be unknown; empty with no such fallback

	// WordPiece
	Prefix      string // of the tokens that go on with a word
	LongestWord int    // in characters

	// BPE
	OverBytes    bool      // a symbol is a byte, and not a character
	FusesUnknown bool      // a run of unknown symbols is one
	Ranks        PairTable // of the merges
	Merged       Words     // the token that each rank makes

	// Unigram
	Scores DoubleWords // the bits of a float64 for each token, and then for an unknown character
}

func (e *encoder) cutWord(word []byte) {
	switch e.Model.Algorithm {
	case WordPiece:
		e.cutGreedily(word)
	case BPE:
		e.cutByMerging(word)
	case Unigram:
		e.cutByScores(word)
	}
}

func (e *encoder) cutGreedily(word []byte) {
	m, before := &e.Model, len(e.tokens)
	if len(word) > m.LongestWord && utf8.RuneCount(word) > m.LongestWord {
		e.tokens = append(e.tokens, m.Unknown)
		return
	}
	for from := m.Vocabulary.root(); len(word) > 0; from = e.afterPrefix {
		token, length := m.Vocabulary.longest(from, word)
		if length == 0 {
			e.tokens = append(e.tokens[:before], m.Unknown)
			return
		}
		e.tokens = append(e.tokens, token)
		word = word[length:]
	}
}

// appendBytes spells some text with a token for each byte, if the model has them all.
func (m *Model) appendBytes(tokens []int32, text []byte) (_ []int32, ok bool) {
	if len(m.Bytes) == 0 {
		return tokens, false
	}
	for i, b := range text {
		if m.Bytes[b] == None {
			return tokens[:len(tokens)-i], false
		}
		tokens = append(tokens, m.Bytes[b])
	}
	return tokens, true
}

// path is the best way to cut the start of a word.
type path struct {
	score         float64
	token, length int32 // of its last piece; the length is 0 until there is a way
}

func (p *path) offer(score float64, token int32, length int) {
	if p.length == 0 || score > p.score {
		*p = path{score, token, int32(length)}
	}
}

func (m *Model) score(token int) float64 { return math.Float64frombits(m.Scores.at(token)) }

// bestPaths is Viterbi's algorithm. It returns a path for each length.
func (e *encoder) bestPaths(word []byte) []path {
	e.paths = resized(e.paths, len(word)+1)
	m, paths := &e.Model, e.paths
	clear(paths)
	unknownScore := m.score(len(m.Scores)/8 - 1)
	for at := 0; at < len(word); {
		_, size := utf8.DecodeRune(word[at:])
		node, isKnown := m.Vocabulary.root(), false
		for i, b := range word[at:] {
			child, exists := m.Vocabulary.child(node, b)
			if !exists {
				break
			}
			if token := child.value(); token != None {
				paths[at+i+1].offer(paths[at].score+m.score(int(token)), token, i+1)
				isKnown = isKnown || i+1 == size
			}
			node = child
		}
		if !isKnown {
			paths[at+size].offer(paths[at].score+unknownScore, m.Unknown, size)
		}
		at += size
	}
	return paths
}

func (e *encoder) cutByScores(word []byte) {
	paths, before := e.bestPaths(word), len(e.tokens)
	for end := len(word); end > 0; {
		start := end
		for start > 0 && paths[start].token == e.Model.Unknown {
			start -= int(paths[start].length)
		}
		if start == end {
			e.tokens = append(e.tokens, paths[end].token)
			end -= int(paths[end].length)
			continue
		}
		run := len(e.tokens)
		e.tokens = e.Model.appendUnknown(e.tokens, word[start:end])
		slices.Reverse(e.tokens[run:])
		end = start
	}
	slices.Reverse(e.tokens[before:])
}

// appendUnknown appends what stands for a run of pieces that Unigram took for unknown.
func (m *Model) appendUnknown(tokens []int32, run []byte) []int32 {
	if token := m.Vocabulary.find(run); token != None {
		return append(tokens, token)
	}
	if spelt, ok := m.appendBytes(tokens, run); ok {
		return spelt
	}
	return append(tokens, m.Unknown)
}
