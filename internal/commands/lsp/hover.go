package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/internal/commands/reference"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate"
)

// keywords has the manual's entry for each statement and each kind of input.
var keywords = sync.OnceValue(func() map[string]reference.Entry {
	entries := map[string]reference.Entry{}
	for _, e := range reference.Statements() {
		entries[e.Name] = e
	}
	return entries
})

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	offset := v.lines.offset(params.Position)
	if r, ok := v.file.ReferenceAt(offset); ok {
		return hover(v.lines.rangeOf(r.Name), v.describe(r, v.values(ctx))...), nil
	}
	word, isKeyword := v.keywordAt(offset)
	if !isKeyword {
		return nil, nil
	}
	entry := keywords()[word.Text]
	return hover(v.lines.span(word.Offset, word.Text), code(entry.Declaration), prose(entry.Doc)), nil
}

func hover(at protocol.Range, paragraphs ...string) *protocol.Hover {
	content := markdown(paragraphs...)
	if content.Value == "" {
		return nil
	}
	return &protocol.Hover{Contents: content, Range: &at}
}

// describe gives the value of a name or of a call, and the declaration and comment of what it refers to.
func (v *view) describe(r symbols.Reference, found values) []string {
	switch symbol := r.Symbol; {
	case symbol == nil:
		return nil
	case symbol.Layer() != nil:
		return []string{code(symbol.Layer().Text), prose(symbol.Layer().Doc), callResult(found.at(r.Pos))}
	case symbol.Parameter != nil:
		return []string{valueLines(r.Text, v.valueOf(r, found)), code(symbol.Statement.Head().Text)}
	default:
		value := cmp.Or(valueLines(r.Text, v.valueOf(r, found)), code(symbol.Statement.Head().Text))
		return []string{value, prose(symbol.Statement.Head().Doc)}
	}
}

// valueOf returns what a name holds at a place, with the parameters of its definition if that gave it.
// A name that is bound by no statement, such as a layer's parameter, has the value of its first use.
func (v *view) valueOf(r symbols.Reference, found values) *elaborate.Sightings {
	here, defined := found.at(r.Pos), found.at(r.Definition)
	sameText := func(a, b elaborate.Sighting) bool { return a.Text == b.Text }
	if here != nil && (defined == nil || !slices.EqualFunc(here.Values, defined.Values, sameText)) {
		return here
	}
	if defined != nil {
		return defined
	}
	for _, use := range v.file.References {
		if use.Definition == r.Definition && found.at(use.Pos) != nil {
			return found.at(use.Pos)
		}
	}
	return nil
}

func valueLines(name string, seen *elaborate.Sightings) string {
	if seen == nil {
		return ""
	}
	return code(name + ": " + strings.Join(spell(seen), "\n"+name+": "))
}

func callResult(seen *elaborate.Sightings) string {
	if seen == nil || !seen.Values[0].IsTensor {
		return ""
	}
	return "Here it gives `" + strings.Join(spell(seen), "`, then `") + "`."
}

// keywordAt returns the keyword that touches an offset at which no name is referred to.
func (v *view) keywordAt(offset int) (word parser.Token, isKeyword bool) {
	end := len(v.file.Text) - len(strings.TrimLeftFunc(v.file.Text[offset:], unicode.IsLetter))
	tokens, inCode := parser.LastStatement(v.file.Text[:end])
	if !inCode || len(tokens) == 0 {
		return word, false
	}
	word = tokens[len(tokens)-1]
	_, isKeyword = keywords()[word.Text]
	return word, isKeyword && word.End() == end
}

func markdown(paragraphs ...string) *protocol.MarkupContent {
	paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(paragraphs, "\n\n")}
}

// code fences text, with more backticks than that has in a row.
func code(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "netc\n" + text + "\n" + fence
}

// prose keeps a comment from being read as Markdown.
var prose = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "#", `\#`, "~", `\~`, "&", `\&`).Replace
