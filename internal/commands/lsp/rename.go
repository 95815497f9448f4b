package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/netc/netc/internal/commands/lsp/symbols"
)

func (s *server) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	r, err := renamable(v.file, v.lines.offset(params.Position))
	if err != nil {
		return nil, err
	}
	return new(v.lines.rangeOf(r.Name)), nil
}

func renamable(file *symbols.File, offset int) (symbols.Reference, error) {
	r, _ := file.ReferenceAt(offset)
	switch {
	case r.Symbol == nil:
		return r, refusal("only a name that a .net file declares can be renamed")
	case r.Symbol.File.IsLibrary:
		return r, refusal("%s belongs to the standard library", r.Text)
	}
	return r, nil
}

// Rename refuses a name that would change what a program means, and warns of one that changes the names of weights.
func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	v, err := s.view(ctx, params.TextDocument)
	if err != nil {
		return nil, err
	}
	r, err := planRenaming(ctx, v, v.lines.offset(params.Position), params.NewName, s.roots)
	if err != nil {
		return nil, err
	}
	warning, err := r.check(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, protocol.ErrRequestCancelled
	case err != nil:
		return nil, err
	case warning == "":
		return r.plainEdit(), nil
	case s.confirmsEdits:
		return r.editToConfirm(warning), nil
	}
	return r.plainEdit(), s.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: warning})
}

// edits returns the changes to one file.
func (r *renaming) edits(file *symbols.File) (edits []protocol.TextEdit) {
	lines := linesOf(file.Text)
	for _, reference := range file.References {
		if reference.Symbol == r.symbol {
			edits = append(edits, protocol.TextEdit{Range: lines.rangeOf(reference.Name), NewText: r.newName})
		}
	}
	return edits
}

func (r *renaming) plainEdit() *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, file := range r.files {
		if edits := r.edits(file); edits != nil {
			changes[r.before.uriOf(file.Path)] = edits
		}
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// editToConfirm has the editor show the warning before it changes anything.
func (r *renaming) editToConfirm(warning string) *protocol.WorkspaceEdit {
	const id = "weights"
	result := &protocol.WorkspaceEdit{ChangeAnnotations: map[protocol.ChangeAnnotationIdentifier]protocol.ChangeAnnotation{
		id: {Label: "Renames weights", Description: &warning, NeedsConfirmation: new(true)},
	}}
	changes := r.plainEdit().Changes
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		change := &protocol.TextDocumentEdit{}
		change.TextDocument.URI = file
		if b, isOpen := r.before.buffers[pathOf(file)]; isOpen {
			change.TextDocument.Version = &b.version
		}
		for _, edit := range changes[file] {
			change.Edits = append(change.Edits, &protocol.AnnotatedTextEdit{TextEdit: edit, AnnotationID: id})
		}
		result.DocumentChanges = append(result.DocumentChanges, change)
	}
	return result
}
