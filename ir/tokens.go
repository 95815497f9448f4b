package ir

import "fmt"

// Tokenizer is a compiled tokenizer.json.
type Tokenizer struct {
	Digest       string // of what in the file decides the tokens
	Size         int    // one more than its greatest token
	Single, Pair Framing
	Tables       string `json:"-"` // for the runtime's tokens.Open
}

// Framing is what a tokenizer does around the tokens of one text, or of a pair.
type Framing struct {
	Added int // special tokens
	Types int // one more than the greatest type of a token; 0 if the tokenizer takes no such texts
}

// Tokenisation says how text becomes an input of tokens.
type Tokenisation struct {
	*Tokenizer
	Tokens      *Variable
	Types       *Variable // a further input, with the type of each token; nil if those are all 0
	Pair        []string  // the names of the two texts, if there are two
	Prefix      string    // goes before the first
	Trims       bool      // each then loses the spaces at its ends
	Lowercases  bool      // the Tables do so first
	TakesTokens bool      // Go programs give the tokens, and not the text
}

// Texts returns the names of the one or two texts.
func (t *Tokenisation) Texts() []string {
	if t.Pair != nil {
		return t.Pair
	}
	return []string{t.Tokens.Name}
}

// Bound returns the most tokens that the input takes.
func (t *Tokenisation) Bound() int { return t.Tokens.Shape.Example()[0].Size }

// String spells the conversion as the source does, with the digest for the file.
func (t *Tokenisation) String() string {
	return fmt.Sprintf("text(%s, prefix: %q, trim: %t, lowercase: %t)", t.Digest, t.Prefix, t.Trims, t.Lowercases)
}

// IsTokens reports whether v is the tokens of a text, and not their types.
func (v *Variable) IsTokens() bool { return v.Text != nil && v.Text.Tokens == v }
