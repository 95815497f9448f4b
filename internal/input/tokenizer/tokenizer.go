// Package tokenizer compiles a tokenizer.json of Hugging Face to the tables that the runtime's package tokens works from.
// It refuses whatever would not give the same tokens.
package tokenizer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/tokens"
)

// maxBytes is several times the size of the largest published file.
const maxBytes = 256 << 20

// Read compiles a file. The tokenizer may put its texts in lower case first.
func Read(path string, lowercases bool) (*ir.Tokenizer, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes) {
		return nil, fmt.Errorf("it is not a file of at most %d MB", maxBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	return Compile(content, lowercases)
}

// Compile is Read for the content of a file.
func Compile(content []byte, lowercases bool) (*ir.Tokenizer, error) {
	f, err := parse(content)
	if err != nil {
		return nil, err
	}
	c := &compiler{}
	if lowercases {
		c.add(lowercase())
	}
	if err := c.compile(f); err != nil {
		return nil, err
	}
	c.Flags = string(c.flags)
	return &ir.Tokenizer{
		Digest: c.digest(f), Size: len(c.Flags), Single: framing(c.Single), Pair: framing(c.Pair), Tables: pack(&c.Tokenizer),
	}, nil
}

// file is a tokenizer.json.
type file struct {
	Version       string
	AddedTokens   []addedToken `json:"added_tokens"`
	Normalizer    *component
	PreTokenizer  *component `json:"pre_tokenizer"`
	Model         *model
	PostProcessor *component `json:"post_processor"`
	Decoder       *component
	Truncation    *truncation
	Padding       json.RawMessage // a net takes each text at its own length
}

func parse(content []byte) (*file, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(content, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer; run git lfs pull")
	}
	var f file
	err = decodeStrictly(content, &f)
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: it is not JSON: %w", 1+bytes.Count(content[:fault.Offset], []byte("\n")), err)
	}
	switch {
	case err != nil:
		return nil, err
	case f.Model == nil:
		return nil, errors.New("it has no model, so it is not a tokenizer.json")
	case f.Version != "" && f.Version != "1.0":
		return nil, unimplemented("version %q", f.Version)
	}
	return &f, nil
}

// compiler fills in a tokenizer.
type compiler struct {
	tokens.Tokenizer
	pieces []string         // the spelling of each token
	ids    map[string]int32 // and the reverse
	flags  []tokens.Flag
	merges [][]string
	scores []float64
}

func (c *compiler) add(steps ...tokens.Step) { c.Steps = append(c.Steps, steps...) }

func (c *compiler) compile(f *file) error {
	if err := c.readVocabulary(f.Model); err != nil {
		return fmt.Errorf("model: %w", err)
	}
	if err := f.Normalizer.each("normalizer", c.addNormaliser); err != nil {
		return err
	}
	normalisers := len(c.Steps)
	if err := f.PreTokenizer.each("pre_tokenizer", c.addPreTokeniser); err != nil {
		return err
	}
	if err := c.compileModel(f.Model); err != nil {
		return fmt.Errorf("model: %w", err)
	}
	if err := c.addTokens(f.AddedTokens, normalisers); err != nil {
		return fmt.Errorf("added_tokens: %w", err)
	}
	return cmp.Or(c.compileTemplates(f.PostProcessor), c.compileTruncation(f.Truncation), c.compileDecoder(f.Decoder))
}

func framing(template tokens.Template) ir.Framing {
	if len(template) == 0 {
		return ir.Framing{}
	}
	last := slices.MaxFunc(template, func(a, b tokens.Slot) int { return cmp.Compare(a.Type, b.Type) })
	return ir.Framing{Added: template.Added(), Types: int(last.Type) + 1}
}

// digest hashes what decides the tokens, however the file is laid out. Users' weights hold it, so it can never change.
func (c *compiler) digest(f *file) string {
	hash := sha256.New()
	out := json.NewEncoder(hash)
	m := f.Model
	_ = out.Encode([]any{ // all of it came from JSON
		f.Normalizer.canonical(), f.PreTokenizer.canonical(), f.PostProcessor.canonical(), f.AddedTokens,
		m.Type, c.Model.Unknown, c.Model.Prefix, c.Model.LongestWord, m.FuseUnk, m.ByteFallback, m.IgnoreMerges, c.merges, c.scores,
		m.spellings,
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
