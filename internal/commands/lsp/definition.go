package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
)

// Definition goes from a name to the last statement that gave it a value, and from an import to its file.
func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	offset := v.lines.offset(params.Position)
	for _, imported := range v.file.Imports {
		start := int(imported.Start.Offset)
		if imported.File != nil && start <= offset && offset <= start+len(imported.Text) {
			return &protocol.Location{URI: v.files.uriOf(imported.Path)}, nil
		}
	}
	r, _ := v.file.ReferenceAt(offset)
	if r.Symbol == nil {
		return nil, nil
	}
	home := r.Symbol.File
	path := home.Path
	if home.IsLibrary {
		path, err = unpack(home)
		if err != nil {
			return nil, refusal("%v", err)
		}
	}
	return &protocol.Location{URI: v.files.uriOf(path), Range: linesOf(home.Text).rangeOf(dsl.Name{Pos: r.Definition, Text: r.Text})}, nil
}
