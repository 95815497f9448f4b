// Package tokens turns text into tokens and back, as Hugging Face's tokenizers does, from tables that netc has compiled.
package tokens

import (
	"reflect"
)

// Tokenizer is a compiled tokenizer.json. Any number of goroutines may use it at once.
type Tokenizer struct {
	Steps []Step // cut a text into words
	Model Model  // cuts a word into tokens
	Flags string // a Flag for each token

	Single, Pair Template
	Truncation   Truncation
	Decoding     Decoding
}

// Flag is a property of a token.
type Flag = byte

// The flags.
const (
	IsUsed      Flag = 1 << iota // the vocabulary has a token of this number
	IsSpecial                    // decoding leaves it out
	IsRaw                        // it decodes to bytes, which may be part of a character
	IsWholeWord                  // an added token that counts only between words
	StripsLeft                   // an added token that takes the spaces before it
	StripsRight                  // or those after it
)

// has reports whether a number is that of a token with the flag.
func (t *Tokenizer) has(token int32, flag Flag) bool {
	return uint32(token) < uint32(len(t.Flags)) && t.Flags[token]&flag != 0
}

// IsSpecial reports whether decoding leaves a token out.
func (t *Tokenizer) IsSpecial(token int32) bool { return t.has(token, IsSpecial) }

// Open returns the tokenizer whose fields are packed in order: a number or a boolean as a word, and a string or a slice
// as its length and then its elements. The tables are strings, so they stay where they are and are not read.
func Open(packed string) *Tokenizer {
	t := new(Tokenizer)
	unpack(reflect.ValueOf(t).Elem(), packed)
	return t
}

func unpack(v reflect.Value, packed string) (rest string) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			packed = unpack(v.Field(i), packed)
		}
		return packed
	}
	word, rest := int(int32(Words(packed).At(0))), packed[4:]
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(word != 0)
	case reflect.String:
		v.SetString(rest[:word])
		return rest[word:]
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), word, word))
		for i := range word {
			rest = unpack(v.Index(i), rest)
		}
	default:
		v.SetInt(int64(word))
	}
	return rest
}
