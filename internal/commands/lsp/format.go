package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/parser"
)

// Formatting is netc fmt. It leaves a file with syntax errors alone, and in silence, since editors format at each save.
func (s *server) Formatting(ctx context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil || v.file.SyntaxError != nil {
		return nil, err
	}
	formatted, err := parser.Format(v.path, []byte(v.file.Text))
	if err != nil || string(formatted) == v.file.Text {
		return nil, err
	}
	return []protocol.TextEdit{{Range: v.lines.span(0, v.file.Text), NewText: string(formatted)}}, nil
}
