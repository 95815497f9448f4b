package tokens

import (
	"math"
	"unicode/utf8"
)

// merger is the memory of byte-pair encoding.
type merger struct {
	symbols []int32 // of the word
	starts  []int   // of its tokens so far, among those
	parts   []part  // of a window on it
	queue   tournament
}

// part is a token in a linked list. It stays at the place of its first symbol.
type part struct{ token, previous, next int32 }

// window is how many more symbols are merged at a time, which keeps the queue small and the time linear.
const window = 128

// cutByMerging goes through a word in windows that overlap. Tokens are what merging gives for their text exactly if that holds
// for each two neighbours. So a window that starts with the token that was there before needs no change further back.
func (e *encoder) cutByMerging(word []byte) {
	if token := e.Model.Vocabulary.find(word); token != None {
		e.tokens = append(e.tokens, token)
		return
	}
	const leastOverlap = 2 // tokens
	before := len(e.tokens)
	e.symbols = e.Model.appendSymbols(e.symbols[:0], word)
	e.starts = e.starts[:0]
	for done, overlap := 0, leastOverlap; done < len(e.symbols); {
		kept, from := max(len(e.starts)-overlap, 0), 0
		if kept > 0 {
			from = e.starts[kept]
		}
		end := min(done+max(window, done-from), len(e.symbols))
		parts := e.merge(e.symbols[from:end])
		if kept > 0 && parts[0].token != e.tokens[before+kept] {
			overlap *= 2
			continue
		}
		e.tokens, e.starts = e.tokens[:before+kept], e.starts[:kept]
		for i := 0; i < len(parts); i = int(parts[i].next) {
			e.tokens = append(e.tokens, parts[i].token)
			e.starts = append(e.starts, from+i)
		}
		done, overlap = end, leastOverlap
	}
}

// appendSymbols appends the tokens that merging starts from. An unknown one waits for the next that is known.
func (m *Model) appendSymbols(symbols []int32, word []byte) []int32 {
	isWaiting := false
	for len(word) > 0 {
		size := 1
		if !m.OverBytes && word[0] >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(word)
		}
		symbol := word[:size]
		word = word[size:]
		if token := m.Vocabulary.find(symbol); token != None {
			if isWaiting {
				symbols = append(symbols, m.Unknown)
			}
			symbols = append(symbols, token)
			isWaiting = false
		} else if spelt, ok := m.appendBytes(symbols, symbol); ok {
			symbols = spelt
		} else if isWaiting && !m.FusesUnknown {
			symbols = append(symbols, m.Unknown)
		} else {
			isWaiting = m.Unknown != None
		}
	}
	if isWaiting {
		symbols = append(symbols, m.Unknown)
	}
	return symbols
}

// merge joins the pair of the least rank, and the first of several, until no pair has one.
func (e *encoder) merge(symbols []int32) []part {
	e.parts = resized(e.parts, len(symbols))
	e.queue = resized(e.queue, 2*len(symbols))
	m, parts, queue := &e.Model, e.parts, e.queue
	for i, symbol := range symbols {
		parts[i] = part{symbol, int32(i - 1), int32(i + 1)}
	}
	for i := range parts {
		queue[len(parts)+i] = m.priority(parts, int32(i))
	}
	queue.build()
	for queue.least() < never {
		rank, at := int(queue.least()>>32), int32(queue.least())
		left := &parts[at]
		queue.set(left.next, never)
		left.token = int32(m.Merged.At(rank))
		left.next = parts[left.next].next
		if int(left.next) < len(parts) {
			parts[left.next].previous = at
		}
		queue.set(at, m.priority(parts, at))
		if left.previous >= 0 {
			queue.set(left.previous, m.priority(parts, left.previous))
		}
	}
	return parts
}

// never is the least priority of a pair that has no rank.
const never = math.MaxUint32 << 32

// priority returns the rank of the pair that starts at a place, above that place.
func (m *Model) priority(parts []part, at int32) uint64 {
	left := parts[at]
	if int(left.next) == len(parts) {
		return never
	}
	return uint64(m.Ranks.find(left.token, parts[left.next].token))<<32 | uint64(at)
}

// tournament has numbers in its second half, and at each place i before that the lesser of those at 2i and 2i+1.
type tournament []uint64

func (t tournament) least() uint64 { return t[1] }

func (t tournament) build() {
	for i := len(t)/2 - 1; i > 0; i-- {
		t[i] = min(t[2*i], t[2*i+1])
	}
}

func (t tournament) set(place int32, number uint64) {
	i := len(t)/2 + int(place)
	for ; i > 1; i >>= 1 {
		t[i] = number
		number = min(number, t[i^1])
	}
	t[i] = number
}
