package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/runtime/tokens"
)

// The limits that the runtime's tables set.
const (
	maxTokens = 1 << tokens.MemberBits
	maxMerges = 1<<tokens.ValueBits - 1
)

// maxTokenBytes bounds the work for each byte of a text.
const maxTokenBytes = 1 << 12

func (c *compiler) readVocabulary(m *model) (err error) {
	m.Type = cmp.Or(m.Type, m.impliedType())
	switch m.Type {
	case "Unigram":
		err = c.readScored(m.Vocab)
	case "WordPiece", "BPE":
		err = c.readNumbered(m.Vocab)
	default:
		return unimplemented("the type %q", m.Type)
	}
	if err != nil {
		return fmt.Errorf("vocab: %w", err)
	}
	m.spellings = slices.Clone(c.pieces)
	return checkSizes(c.pieces)
}

// impliedType serves old files, which name none.
func (m *model) impliedType() string {
	switch {
	case m.Merges != nil:
		return "BPE"
	case bytes.HasPrefix(m.Vocab, []byte("[")):
		return "Unigram"
	case m.MaxInputCharsPerWord != nil:
		return "WordPiece"
	}
	return "WordLevel"
}

func checkSizes(pieces []string) error {
	total := 0
	for _, piece := range pieces {
		if len(piece) > maxTokenBytes {
			return fmt.Errorf("the token %.40q has more than %d bytes", piece, maxTokenBytes)
		}
		total += len(piece)
	}
	switch {
	case total == 0:
		return errors.New("there are no tokens")
	case len(pieces) > maxTokens || total > maxKeyBytes:
		return fmt.Errorf("there are more than %d tokens, or %d bytes in them", maxTokens, maxKeyBytes)
	}
	return nil
}

// readNumbered reads an object with the number of each token.
func (c *compiler) readNumbered(vocab json.RawMessage) error {
	if err := decodeStrictly(vocab, &c.ids); err != nil {
		return err
	}
	for _, piece := range slices.Sorted(maps.Keys(c.ids)) {
		id := c.ids[piece]
		if id < 0 || id >= maxTokens {
			return fmt.Errorf("%q has the number %d, but tokens are from 0 to %d", piece, id, maxTokens-1)
		}
		if int(id) < len(c.flags) && c.flags[id] != 0 {
			return fmt.Errorf("%q and %q both have the number %d", c.pieces[id], piece, id)
		}
		c.define(id, piece)
	}
	return nil
}

// define gives a token its spelling.
func (c *compiler) define(id int32, piece string) {
	for len(c.pieces) <= int(id) {
		c.pieces = append(c.pieces, "")
		c.flags = append(c.flags, 0)
	}
	c.pieces[id] = piece
	c.flags[id] = tokens.IsUsed
}

// readScored reads a list of each token with its score.
func (c *compiler) readScored(vocab json.RawMessage) error {
	var entries [][2]json.RawMessage
	if err := decodeStrictly(vocab, &entries); err != nil {
		return err
	}
	c.ids = make(map[string]int32, len(entries))
	for id, entry := range entries {
		var piece string
		var score float64
		if cmp.Or(json.Unmarshal(entry[0], &piece), json.Unmarshal(entry[1], &score)) != nil {
			return fmt.Errorf("entry %d is not a token and its score", id)
		}
		c.ids[piece] = int32(id)
		c.define(int32(id), piece)
		c.scores = append(c.scores, asSerdeReads(string(entry[1]), score))
	}
	return nil
}

// asSerdeReads returns a number as Rust's JSON library has it, which rounds the digits and then their quotient by a power of ten.
// The last bit can break a tie between two ways to cut a word.
func asSerdeReads(number string, nearest float64) float64 {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(mantissa, "-"), ".")
	exponent, _ := strconv.Atoi(power) // none is 0
	digits, err := strconv.ParseUint(whole+fraction, 10, 64)
	if err != nil || exponent > len(fraction) {
		return nearest
	}
	return math.Copysign(float64(digits)/math.Pow10(len(fraction)-exponent), nearest)
}

// readMerges takes each as a pair, or as one string with a space in it.
func (c *compiler) readMerges(merges json.RawMessage) error {
	opening, _, _ := bytes.Cut(merges, []byte(`"`))
	if bytes.Count(opening, []byte("[")) > 1 {
		return decodeStrictly(merges, &c.merges)
	}
	var lines []string
	err := decodeStrictly(merges, &lines)
	for _, line := range lines {
		if !strings.HasPrefix(line, "#version") {
			c.merges = append(c.merges, strings.Split(line, " "))
		}
	}
	return err
}
