package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/ir"
)

// pieces cuts a plain text into examples, whose targets are some places further along it.
type pieces struct {
	bytes  []byte
	tokens []int32 // in their place, if the net has a tokenizer
	length int     // of the text, less what the targets need beyond an input
	size   int     // of a piece
	next   int
}

// followsText reports whether v is a target that runs along with a text.
func followsText(v *ir.Variable) bool { return v.HasWindow() && v.Shape.Varies() }

func isNamedAsTable(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".jsonl", ".ndjson"}, extension(strings.TrimSuffix(path, ".gz")))
}

func openPieces(r io.Reader, variables []*ir.Variable) (rowReader, error) {
	input := variables[0]
	isBytesOrTokens := isText(input) && (input.Text == nil || input.Text.TakesTokens)
	isUnlike := func(v *ir.Variable) bool {
		return !followsText(v) || !v.Shape.Equal(input.Shape) || v.Classes < input.Classes
	}
	if !isBytesOrTokens || slices.ContainsFunc(variables[1:], isUnlike) {
		return nil, errors.New("a plain text supplies only one input of bytes or tokens, and targets of the same length and classes that are at places further along it")
	}
	text, err := io.ReadAll(decodeText(r))
	if err != nil {
		return nil, err
	}
	p := &pieces{bytes: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), size: input.Shape.Example().Len()}
	p.length = len(p.bytes)
	if input.Text != nil {
		if !utf8.Valid(p.bytes) {
			return nil, errors.New("the text is not UTF-8; save it in that encoding")
		}
		p.tokens, _ = newTextEncoder(input).Encode(nil, nil, string(p.bytes))
		p.length = len(p.tokens)
		p.bytes = nil
	}
	ahead := 0
	for _, v := range variables {
		ahead = max(ahead, v.At.Rows()[0])
	}
	if p.length <= ahead {
		return nil, fmt.Errorf("the text has a length of only %d, which leaves nothing to predict", p.length)
	}
	p.length -= ahead
	if ahead > 0 && p.length > p.size {
		p.length -= p.length % p.size // a last piece might be too short for the net
	}
	return p, nil
}

func (p *pieces) addRow(to []*Column) error {
	size := min(p.size, p.length-p.next)
	if size == 0 {
		return io.EOF
	}
	for _, column := range to {
		start := p.next + column.Variable.At.Rows()[0]
		if p.tokens != nil {
			column.addClasses(p.tokens[start:][:size])
		} else if err := addText(column, string(p.bytes[start:][:size])); err != nil {
			return err
		}
	}
	p.next += size
	return nil
}
