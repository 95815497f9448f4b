package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
)

func (s *server) SignatureHelp(ctx context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	offset := v.lines.offset(params.Position)
	tokens, _ := parser.LastStatement(v.file.Text[:offset])
	call := innermostCall(tokens)
	layer := v.layerOf(call, offset)
	if layer == nil {
		return nil, nil
	}
	signature := protocol.SignatureInformation{Label: layer.Text, Documentation: markdown(prose(layer.Doc)), Parameters: parametersOf(layer)}
	return &protocol.SignatureHelp{
		Signatures:      []protocol.SignatureInformation{signature},
		ActiveParameter: protocol.NewNullable(uint32(call.activeParameter(layer))),
	}, nil
}

// openCall is a call whose closing bracket is yet to come. It is read from tokens, since it does not parse.
type openCall struct {
	callee   string // empty for a bracket that is no call's
	position int    // of the argument being written, counting one that is piped in
	label    string // of that argument
	labels   []string
}

// innermostCall returns the call that some tokens of a statement end in, or nil.
func innermostCall(tokens []parser.Token) *openCall {
	var open []*openCall
	for i, token := range tokens {
		switch {
		case token.Text == "(" || token.Text == "[":
			open = append(open, callAt(tokens[:i+1], len(open) == 0))
		case len(open) == 0:
		case token.Text == ")" || token.Text == "]":
			open = open[:len(open)-1]
		case token.Text == ",":
			open[len(open)-1].position++
			open[len(open)-1].label = ""
		case token.Text == ":":
			call := open[len(open)-1]
			call.label = tokens[i-1].Text
			call.labels = append(call.labels, call.label)
		}
	}
	for _, call := range slices.Backward(open) {
		if call.callee != "" {
			return call
		}
	}
	return nil
}

// callAt returns the call that the last token opens.
func callAt(tokens []parser.Token, isOutermost bool) *openCall {
	n := len(tokens)
	if n < 3 || tokens[n-1].Text != "(" || !tokens[n-2].IsName {
		return &openCall{}
	}
	call := &openCall{callee: tokens[n-2].Text}
	takesStages := slices.Contains([]string{"shared", "train", "neurons"}, tokens[0].Text) // written as if after a pipe
	if tokens[n-3].Text == "|>" || takesStages && isOutermost {
		call.position = 1
	}
	return call
}

// layerOf returns the declaration of what a call calls, or nil.
func (v *view) layerOf(call *openCall, offset int) *dsl.Layer {
	if call == nil {
		return nil
	}
	for _, symbol := range v.file.Visible(offset) {
		if symbol.Name.Text == call.callee && symbol.HoldsLayer() {
			return symbol.Layer()
		}
	}
	return nil
}

// activeParameter returns the index of the parameter being given, or their number if it is none of them.
func (c *openCall) activeParameter(layer *dsl.Layer) int {
	for i, p := range layer.Parameters {
		isNext := len(c.labels) == 0 && (i == c.position || p.Variadic && i < c.position)
		if isNext || p.Name.Text == c.label {
			return i
		}
	}
	return len(layer.Parameters)
}

// parametersOf returns where each parameter stands in the text of a layer's declaration.
func parametersOf(layer *dsl.Layer) (found []protocol.ParameterInformation) {
	columns := linesOf(layer.Text)
	tokens, _ := parser.LastStatement(layer.Text)
	depth, first := 0, 0
	for i, token := range tokens {
		if depth == 1 && (token.Text == "," || token.Text == ")") && i > first {
			start := columns.position(tokens[first].Offset)
			end := columns.position(tokens[i-1].End())
			found = append(found, protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{start.Character, end.Character}})
		}
		switch token.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth == 1 && (token.Text == "," || token.Text == "(") {
			first = i + 1
		}
	}
	return found
}
