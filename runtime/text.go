package runtime

import (
	"strings"
	"unsafe"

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

// Text is one or two strings of a struct, which a program takes as tokens.
type Text struct {
	Input   TextInput
	Fields  []uintptr // their offsets
	Encoded int       // as in the Port of the tokens; that of their types has the next number
}

func (t *Text) convert(encoded [][]int32, record unsafe.Pointer) ([][]int32, error) { //nolint:unparam // its interface has the error
	encoded = withRoom(encoded, t.Encoded+1)
	var given [2]string
	for i, offset := range t.Fields {
		given[i] = *(*string)(unsafe.Add(record, offset))
	}
	own := encoded[t.Encoded-1:]
	own[0], own[1] = t.Input.Encode(own[0], own[1], given[:len(t.Fields)]...)
	return encoded, nil
}
