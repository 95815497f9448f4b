package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate"
)

// kindsOfData are the keywords that may follow the name and the shape of an input or a target.
var kindsOfData = []string{"class", "byte", "image", "text", "tokens"}

// Completion offers all that may stand at the cursor, the nearest first. The editor narrows that to what has been typed.
func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	items := protocol.CompletionItemSlice{}
	for i, item := range v.candidates(v.lines.offset(params.Position)) {
		item.SortText.Set(fmt.Sprintf("%06d", i))
		items = append(items, item)
	}
	return items, nil
}

func (v *view) candidates(offset int) []protocol.CompletionItem {
	before, inCode := parser.LastStatement(v.file.Text[:offset])
	if n := len(before); n > 0 && before[n-1].IsName && before[n-1].End() == offset {
		before = before[:n-1] // the word being typed
	}
	visible := v.file.Visible(offset)
	switch {
	case !inCode:
		return nil
	case len(before) == 0:
		isVariable := func(s *symbols.Symbol) bool { return s.IsLocal && !s.HoldsLayer() }
		return append(keywordItems(slices.Sorted(maps.Keys(parser.Usages()))), symbolItems(visible, isVariable)...)
	}
	last := before[len(before)-1]
	isData := before[0].Text == "input" || before[0].Text == "target"
	call := innermostCall(before)
	switch {
	case last.Text == "|>":
		return symbolItems(visible, canFollowPipe)
	case isData && call == nil && len(before) > 1 && (last.IsName || last.Text == "]"):
		return keywordItems(kindsOfData)
	case len(before) == 1 && last.Text == "train":
		return symbolItems(visible, isOptimizer)
	}
	var items []protocol.CompletionItem
	if layer := v.layerOf(call, offset); layer != nil && (last.Text == "(" || last.Text == ",") {
		items = labelItems(layer, call)
	}
	items = append(items, symbolItems(visible, func(s *symbols.Symbol) bool { return !isOptimizer(s) })...)
	for _, name := range elaborate.Predeclared() {
		items = append(items, protocol.CompletionItem{Label: name, Kind: protocol.CompletionItemKindConstant})
	}
	return items
}

func isOptimizer(s *symbols.Symbol) bool { return s.Layer() != nil && s.Layer().Keyword == "optimizer" }

// canFollowPipe takes in a parameter without a type, which may be given a layer.
func canFollowPipe(s *symbols.Symbol) bool {
	return s.HoldsLayer() && !isOptimizer(s) || s.Parameter != nil && s.Parameter.Type == nil
}

func keywordItems(words []string) (items []protocol.CompletionItem) {
	for _, word := range words {
		entry := keywords()[word]
		items = append(items, documented(word, protocol.CompletionItemKindKeyword, entry.Declaration, entry.Doc))
	}
	return items
}

func symbolItems(visible []*symbols.Symbol, fits func(*symbols.Symbol) bool) (items []protocol.CompletionItem) {
	for _, symbol := range visible {
		if !fits(symbol) {
			continue
		}
		kind := protocol.CompletionItemKindVariable
		if symbol.HoldsLayer() {
			kind = protocol.CompletionItemKindFunction
		}
		head := symbol.Statement.Head()
		items = append(items, documented(symbol.Name.Text, kind, head.Text, head.Doc))
	}
	return items
}

// labelItems offers the names of the arguments that a call has not given yet.
func labelItems(layer *dsl.Layer, call *openCall) (items []protocol.CompletionItem) {
	var names []string
	given := call.position - len(call.labels) // by position
	for i, p := range layer.Parameters {
		if i >= given && !p.Variadic {
			names = append(names, p.Name.Text)
		}
	}
	if layer.Keyword == "layer" {
		names = append(names, elaborate.CallOptions()...)
	}
	for _, name := range names {
		if !slices.Contains(call.labels, name) {
			item := documented(name+":", protocol.CompletionItemKindProperty, layer.Text, layer.Doc)
			item.InsertText.Set(name + ": ")
			items = append(items, item)
		}
	}
	return items
}

func documented(label string, kind protocol.CompletionItemKind, declaration, doc string) protocol.CompletionItem {
	item := protocol.CompletionItem{Label: label, Kind: kind, Detail: protocol.NewOptional(declaration)}
	if strings.TrimSpace(doc) != "" {
		item.Documentation = markdown(prose(doc))
	}
	return item
}
