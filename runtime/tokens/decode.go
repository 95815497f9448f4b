package tokens

import (
	"unicode/utf8"
)

// Decoding says what text each token stands for.
type Decoding struct {
	Pieces      Strings
	FirstPieces Strings // for the first token of a text
	SpoilsRuns  bool    // a fault in a run of raw tokens makes each of its bytes U+FFFD, and not only the faulty character

	Strip      string // what goes from the start of the text
	StripCount int    // and how often at most
}

// Decoder turns tokens into text as they come. One goroutine at a time may use it.
type Decoder struct {
	tokenizer *Tokenizer
	hasBegun  bool
	toStrip   int
	held      [utf8.UTFMax]byte // the start of a character
	heldLen   int
}

// NewDecoder returns a decoder at the start of a text.
func (t *Tokenizer) NewDecoder() Decoder {
	return Decoder{tokenizer: t, toStrip: t.Decoding.StripCount}
}

// Decode appends the text of some tokens. It leaves out special tokens, and numbers that are no token.
func (t *Tokenizer) Decode(text []byte, tokens []int32) []byte {
	d := t.NewDecoder()
	return d.decode(text, tokens, true)
}

// Append appends the text of more tokens, but holds back a character that they leave unfinished.
func (d *Decoder) Append(text []byte, tokens ...int32) []byte { return d.decode(text, tokens, false) }

// Finish appends U+FFFD for what is held back, and goes back to the start.
func (d *Decoder) Finish(text []byte) []byte {
	text = d.decode(text, nil, true)
	*d = d.tokenizer.NewDecoder()
	return text
}

func (d *Decoder) decode(text []byte, tokens []int32, isLast bool) []byte {
	t, start := d.tokenizer, len(text)
	raw := start // where the bytes begin that may not be UTF-8
	text = append(text, d.held[:d.heldLen]...)
	for _, token := range tokens {
		if !t.has(token, IsUsed) || t.IsSpecial(token) {
			continue
		}
		piece := t.Decoding.Pieces.at(token)
		if !d.hasBegun && t.Decoding.FirstPieces.Starts != "" {
			piece = t.Decoding.FirstPieces.at(token)
		}
		d.hasBegun = true
		if t.has(token, IsRaw) {
			text = append(text, piece...)
		} else {
			text = append(t.Decoding.mend(text, raw), piece...)
			raw = len(text)
		}
	}
	d.heldLen = 0
	if !isLast {
		d.heldLen = copy(d.held[:], unfinished(text[raw:]))
	}
	return d.strip(t.Decoding.mend(text[:len(text)-d.heldLen], raw), start)
}

// unfinished returns the end of a text, if more bytes could make a character of it.
func unfinished(text []byte) []byte {
	for at := max(len(text)-utf8.UTFMax+1, 0); at < len(text); at++ {
		if !utf8.FullRune(text[at:]) {
			return text[at:]
		}
	}
	return nil
}

// mend makes a text UTF-8 from a place on. It works in the room behind the text.
func (d *Decoding) mend(text []byte, from int) []byte {
	if utf8.Valid(text[from:]) {
		return text
	}
	end := len(text)
	for at := from; at < end; {
		r, size := utf8.RuneError, 1
		if !d.SpoilsRuns {
			r, size = decodeLossily(text[at:end])
		}
		text = utf8.AppendRune(text, r)
		at += size
	}
	return append(text[:from], text[end:]...)
}

// decodeLossily is utf8.DecodeRune, but takes all of a character that is cut short as one fault.
func decodeLossily(text []byte) (r rune, size int) {
	r, size = utf8.DecodeRune(text)
	for r == utf8.RuneError && size < len(text) && !utf8.FullRune(text[:size+1]) {
		size++
	}
	return r, size
}

func (d *Decoder) strip(text []byte, start int) []byte {
	unwanted := d.tokenizer.Decoding.Strip
	for d.toStrip > 0 && start < len(text) {
		end := min(start+len(unwanted), len(text))
		if string(text[start:end]) != unwanted {
			d.toStrip = 0
			break
		}
		text = append(text[:start], text[end:]...)
		d.toStrip--
	}
	return text
}
