package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/netc/netc/runtime/tokens"
)

// model has the settings of WordPiece, BPE and Unigram.
type model struct {
	Type          string
	Vocab, Merges json.RawMessage

	UnkToken     *string `json:"unk_token"`
	UnkID        *int32  `json:"unk_id"`
	FuseUnk      bool    `json:"fuse_unk"`
	ByteFallback bool    `json:"byte_fallback"`

	ContinuingSubwordPrefix string `json:"continuing_subword_prefix"`
	EndOfWordSuffix         string `json:"end_of_word_suffix"`
	MaxInputCharsPerWord    *int32 `json:"max_input_chars_per_word"`
	IgnoreMerges            bool   `json:"ignore_merges"`
	Dropout                 float64

	spellings []string // of the Vocab, in order
}

func (c *compiler) compileModel(m *model) error {
	if m.ByteFallback {
		for b := range alphabet {
			c.Model.Bytes = append(c.Model.Bytes, c.find(byteToken(b)))
		}
	}
	c.Model.Unknown = tokens.None
	if m.UnkToken != nil {
		c.Model.Unknown = c.find(*m.UnkToken)
	}
	switch {
	case m.Type == "BPE":
		return c.compileBPE(m)
	case c.Model.OverBytes:
		return unimplemented("%s after ByteLevel", m.Type)
	case m.Type == "Unigram":
		return c.compileUnigram(m)
	}
	return c.compileWordPiece(m)
}

func byteToken(b int) string { return fmt.Sprintf("<0x%02X>", b) }

func (c *compiler) find(piece string) int32 {
	if id, isKnown := c.ids[piece]; isKnown {
		return id
	}
	return tokens.None
}

var errNoUnknown = errors.New("unk_token is not in the vocab, so some texts would have no tokens")

func (c *compiler) compileWordPiece(m *model) error {
	switch {
	case c.Model.Unknown == tokens.None:
		return errNoUnknown
	case m.MaxInputCharsPerWord == nil:
		return errors.New("max_input_chars_per_word is missing")
	}
	c.Model.Algorithm = tokens.WordPiece
	c.Model.Vocabulary = newTrie(c.ids)
	c.Model.Prefix = m.ContinuingSubwordPrefix
	c.Model.LongestWord = int(*m.MaxInputCharsPerWord)
	return nil
}

func (c *compiler) compileUnigram(m *model) error {
	const unknownPenalty = 10
	if m.UnkID == nil || *m.UnkID < 0 || int(*m.UnkID) >= len(c.pieces) {
		return errors.New("unk_id is not in the vocab, so some texts would have no tokens")
	}
	c.Model.Algorithm = tokens.Unigram
	c.Model.Vocabulary = newTrie(c.ids)
	c.Model.Unknown = *m.UnkID
	c.Model.Scores = tokens.DoubleWords(littleEndian(append(slices.Clip(c.scores), slices.Min(c.scores)-unknownPenalty)))
	return nil
}

func (c *compiler) compileBPE(m *model) error {
	switch {
	case m.Dropout != 0:
		return unimplemented("dropout")
	case m.ContinuingSubwordPrefix != "":
		return unimplemented("continuing_subword_prefix for BPE")
	case m.EndOfWordSuffix != "":
		return unimplemented("end_of_word_suffix")
	}
	c.Model.Algorithm = tokens.BPE
	c.Model.FusesUnknown = m.FuseUnk
	if err := c.compileMerges(m.Merges); err != nil {
		return fmt.Errorf("merges: %w", err)
	}
	words := c.ids
	if c.Model.OverBytes {
		words = c.wordsOfBytes()
	}
	symbols := maps.Clone(words)
	maps.DeleteFunc(symbols, func(word string, _ int32) bool {
		return utf8.RuneCountInString(word) != 1 || c.Model.OverBytes && len(word) > 1
	})
	switch {
	case c.Model.OverBytes && len(symbols) == alphabet:
	case c.Model.OverBytes && m.ByteFallback:
		return unimplemented("byte_fallback after ByteLevel")
	case m.UnkToken != nil && c.Model.Unknown == tokens.None:
		return errNoUnknown
	}
	c.Model.Vocabulary = newTrie(symbols)
	switch {
	case m.IgnoreMerges:
		c.Model.Vocabulary = newTrie(words)
	case c.Model.OverBytes:
		c.addShortcuts(symbols, words)
	}
	return nil
}

// wordsOfBytes returns the vocabulary of a model over bytes, as those.
func (c *compiler) wordsOfBytes() map[string]int32 {
	words := make(map[string]int32, len(c.ids))
	for piece, id := range c.ids {
		if word, isSpelt := bytesOf(piece); isSpelt {
			words[word] = id
		}
	}
	return words
}

// addShortcuts lets the words that merge to one token, which most words of a text do, be looked up instead.
func (c *compiler) addShortcuts(symbols, words map[string]int32) {
	bare := tokens.Tokenizer{Model: c.Model}
	var merged []int32
	for word, id := range words {
		merged = bare.EncodeBare(merged[:0], word)
		if len(merged) == 1 && merged[0] == id {
			symbols[word] = id
		}
	}
	c.Model.Vocabulary = newTrie(symbols)
}

func (c *compiler) compileMerges(merges json.RawMessage) error {
	if err := c.readMerges(merges); err != nil {
		return err
	}
	if len(c.merges) > maxMerges {
		return fmt.Errorf("there are more than %d", maxMerges)
	}
	ranks, merged := make([]pairEntry, len(c.merges)), make([]int32, len(c.merges))
	for rank, pair := range c.merges {
		if len(pair) != 2 {
			return fmt.Errorf("%q is not a pair", pair)
		}
		ranks[rank] = pairEntry{c.find(pair[0]), c.find(pair[1]), int32(rank)}
		merged[rank] = c.find(pair[0] + pair[1])
		if min(ranks[rank].left, ranks[rank].right, merged[rank]) == tokens.None {
			return fmt.Errorf("the vocab lacks %q, %q or what they make", pair[0], pair[1])
		}
	}
	c.Model.Ranks = newPairTable(ranks)
	c.Model.Merged = tokens.Words(littleEndian(merged))
	return nil
}
