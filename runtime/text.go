package runtime

import (
	"strings"

	"github.com/netc/netc/runtime/tokens"
)

// What generated code needs of package tokens.
type (
	// Tokenizer turns text into tokens and back.
	Tokenizer = tokens.Tokenizer
	// TokenDecoder turns tokens into text as they come.
	TokenDecoder = tokens.Decoder
	// TextInput says how text becomes tokens for a net.
	TextInput = tokens.Input
)

// OpenTokenizer returns the tokenizer in a generated file, which has it after one line of text.
func OpenTokenizer(file string) *Tokenizer {
	_, packed, _ := strings.Cut(file, "\n")
	return tokens.Open(packed)
}
