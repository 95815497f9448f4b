package tokens

import (
	"bytes"
	"math"
	"sync"
	"unicode/utf8"
)

// Template lays out the tokens of one text or of two, with special tokens around them.
type Template []Slot

// Slot is a part of a template.
type Slot struct {
	Token int32 // or FirstText or SecondText
	Type  int32
}

// What stands in a template for the tokens of the texts.
const (
	FirstText = -1 - iota
	SecondText
)

// Added returns the number of the template's own tokens.
func (t Template) Added() (count int) {
	for _, slot := range t {
		if slot.Token >= 0 {
			count++
		}
	}
	return count
}

// Truncation says which tokens go when there are too many.
type Truncation struct {
	KeepsEnd                  bool
	SparesFirst, SparesSecond bool // otherwise the longer text loses tokens first
}

// encoder is the memory of one call.
type encoder struct {
	*Tokenizer
	afterPrefix Node // where WordPiece looks for all but a word's first token
	enough      int  // tokens, after which the rest of the text may be skipped

	text   []byte
	memory []stepMemory
	tokens []int32
	paths  []path
	merger
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// The bundler does not read package sync, so it knows an encoder's type only from this signature.
func pooledEncoder() *encoder { return encoders.Get().(*encoder) }

// newEncoder returns an encoder with no tokens, for the caller to put back among the encoders.
func (t *Tokenizer) newEncoder() *encoder {
	e := pooledEncoder()
	e.Tokenizer = t
	e.enough = math.MaxInt
	e.tokens = e.tokens[:0]
	e.memory = resized(e.memory, len(t.Steps))
	e.afterPrefix = t.Model.Vocabulary.descend(t.Model.Vocabulary.root(), e.join(t.Model.Prefix))
	return e
}

// join copies some strings into one text, with U+FFFD for each byte that is not UTF-8.
func (e *encoder) join(parts ...string) []byte {
	e.text = e.text[:0]
	for _, part := range parts {
		if utf8.ValidString(part) {
			e.text = append(e.text, part...)
			continue
		}
		for _, r := range part {
			e.text = utf8.AppendRune(e.text, r)
		}
	}
	return e.text
}

func (e *encoder) encode(text []byte) []int32 {
	before := len(e.tokens)
	e.run(0, text, true)
	return e.tokens[before:]
}

// EncodeBare appends the tokens of a text.
func (t *Tokenizer) EncodeBare(tokens []int32, text string) []int32 {
	e := t.newEncoder()
	defer encoders.Put(e)
	return append(tokens, e.encode(e.join(text))...)
}

// Encode appends the tokens of a text, within the special tokens of its template.
func (t *Tokenizer) Encode(tokens []int32, text string) []int32 {
	for _, slot := range t.Single {
		if slot.Token == FirstText {
			tokens = t.EncodeBare(tokens, text)
		} else {
			tokens = append(tokens, slot.Token)
		}
	}
	return tokens
}

// Input says how a text, or a pair of them, becomes an input of a net.
type Input struct {
	Tokenizer *Tokenizer
	Longest   int    // in tokens, with those of the template
	Prefix    string // goes before the first text
	Trims     bool   // each text then loses the spaces at its ends
}

// Encode overwrites tokens and their types with those of one text or two.
// They are too many only if the text that would have to lose some is spared.
func (in *Input) Encode(tokens, types []int32, texts ...string) (_, _ []int32) {
	e := in.Tokenizer.newEncoder()
	defer encoders.Put(e)
	template := e.Pair
	if len(texts) == 1 {
		template = e.Single
		if e.Truncation == (Truncation{}) {
			e.enough = in.Longest
		}
	}
	var parts [2][]int32
	prefixes := [2]string{in.Prefix}
	for i, text := range texts {
		whole := e.join(prefixes[i], text)
		if in.Trims {
			whole = bytes.TrimSpace(whole)
		}
		parts[i] = e.encode(whole)
	}
	parts[0], parts[1] = e.Truncation.apply(parts[0], parts[1], in.Longest-template.Added())

	tokens, types = tokens[:0], types[:0]
	for _, slot := range template {
		if slot.Token < 0 {
			tokens = append(tokens, parts[FirstText-slot.Token]...)
		} else {
			tokens = append(tokens, slot.Token)
		}
		for len(types) < len(tokens) {
			types = append(types, slot.Type)
		}
	}
	return tokens, types
}

func (t Truncation) apply(first, second []int32, room int) (_, _ []int32) {
	switch {
	case t.SparesFirst && len(first) >= room, t.SparesSecond && len(second) >= room:
		return first, second
	case t.SparesFirst:
	case t.SparesSecond:
		first = t.cut(first, room-len(second))
	case len(first) > len(second):
		first = t.cut(first, room-min(len(second), room/2))
	default:
		first = t.cut(first, room/2)
	}
	return first, t.cut(second, room-len(first))
}

func (t Truncation) cut(tokens []int32, length int) []int32 {
	length = min(length, len(tokens))
	if t.KeepsEnd {
		return tokens[len(tokens)-length:]
	}
	return tokens[:length]
}
