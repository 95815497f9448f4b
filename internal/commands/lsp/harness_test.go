package lsp

import (
	"cmp"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editor is the protocol library's client, joined to a server by a pipe.
type editor struct {
	protocol.UnimplementedClient
	testing.TB
	server protocol.Server
	conn   jsonrpc2.Conn
	served chan error
	dir    string

	texts     map[string]string // of the open files, by name
	version   int32
	published chan *protocol.PublishDiagnosticsParams
	messages  chan string
}

func newEditor(t testing.TB, workspace *protocol.WorkspaceClientCapabilities) *editor {
	e := &editor{
		TB: t, served: make(chan error, 1), dir: filepath.Join(t.TempDir(), "my nets é"), texts: map[string]string{},
		published: make(chan *protocol.PublishDiagnosticsParams, 10_000), messages: make(chan string, 10),
	}
	near, far := net.Pipe()
	go func() { e.served <- Serve(t.Context(), far, "test") }()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(t.Context(), protocol.ClientHandler(e, jsonrpc2.MethodNotFoundHandler))
	e.server = protocol.ServerDispatcher(e.conn)
	t.Cleanup(func() { _ = near.Close() })

	params := &protocol.InitializeParams{Capabilities: protocol.ClientCapabilities{Workspace: workspace}}
	params.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: uri.File(e.dir), Name: "nets"}})
	must(e.server.Initialize(t.Context(), params))
	must(0, e.server.Initialized(t.Context(), &protocol.InitializedParams{}))
	return e
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (e *editor) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	e.published <- params
	return nil
}

func (e *editor) ShowMessage(_ context.Context, params *protocol.ShowMessageParams) error {
	e.messages <- params.Message
	return nil
}

// id takes a name with a scheme for a URI.
func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	if strings.Contains(name, ":") {
		return protocol.TextDocumentIdentifier{URI: uri.URI(name)}
	}
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.dir, name))}
}

// store writes a file without opening it.
func (e *editor) store(name, text string) {
	path := filepath.Join(e.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte(text), 0o666))
}

// edit opens or changes a buffer, and returns the place that the text marks with ‸.
func (e *editor) edit(name, marked string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(marked, "‸")
	text, id := before+after, e.id(name)
	e.version++
	if _, isOpen := e.texts[name]; isOpen {
		must(0, e.server.DidChange(e.Context(), &protocol.DidChangeTextDocumentParams{
			TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: id, Version: e.version},
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
		}))
	} else {
		item := protocol.TextDocumentItem{URI: id.URI, LanguageID: "netc", Version: e.version, Text: text}
		must(0, e.server.DidOpen(e.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
	}
	e.texts[name] = text
	line := before[strings.LastIndex(before, "\n")+1:]
	position := protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
	return protocol.TextDocumentPositionParams{TextDocument: id, Position: position}
}

// awaitFaults waits until a file has faults that contain these texts, each as "TOKEN: MESSAGE".
func (e *editor) awaitFaults(name string, want ...string) {
	e.Helper()
	var got []string
	for giveUp := time.After(time.Minute); ; {
		select {
		case params := <-e.published:
			if params.URI != e.id(name).URI {
				continue
			}
			got = nil
			for _, d := range params.Diagnostics {
				got = append(got, e.textAt(name, d.Range)+": "+string(d.Message.(protocol.String)))
			}
			if slices.EqualFunc(got, want, strings.Contains) {
				return
			}
		case <-giveUp:
			e.Fatalf("%s has the faults %q, want %q", name, got, want)
		}
	}
}

// analysed is edit, and waits for the faults of that version, however busy the machine is.
func (e *editor) analysed(name, marked string) protocol.TextDocumentPositionParams {
	at := e.edit(name, marked)
	for params := range e.published {
		if version, _ := params.Version.Get(); version == e.version {
			break
		}
	}
	return at
}

func (e *editor) text(name string) string {
	if text, isOpen := e.texts[name]; isOpen {
		return text
	}
	return strings.TrimPrefix(string(must(os.ReadFile(e.id(name).URI.FsPath()))), "\ufeff")
}

// splitAt cuts text at a position, without the server's own arithmetic.
func splitAt(text string, p protocol.Position) (before, after string) {
	all := strings.SplitAfter(text, "\n")
	line := utf16.Encode([]rune(all[min(int(p.Line), len(all)-1)]))
	before = strings.Join(all[:min(int(p.Line), len(all)-1)], "") + string(utf16.Decode(line[:min(int(p.Character), len(line))]))
	return before, text[len(before):]
}

func (e *editor) textAt(name string, r protocol.Range) string {
	through, _ := splitAt(e.text(name), r.End)
	_, text := splitAt(through, r.Start)
	return text
}

func (e *editor) applied(name string, edits []protocol.TextEdit) string {
	text := e.text(name)
	slices.SortFunc(edits, func(a, b protocol.TextEdit) int {
		return cmp.Or(cmp.Compare(b.Range.Start.Line, a.Range.Start.Line), cmp.Compare(b.Range.Start.Character, a.Range.Start.Character))
	})
	for _, edit := range edits {
		before, _ := splitAt(text, edit.Range.Start)
		_, after := splitAt(text, edit.Range.End)
		text = before + edit.NewText + after
	}
	return text
}

func (e *editor) hover(at protocol.TextDocumentPositionParams) string {
	hover := must(e.server.Hover(e.Context(), &protocol.HoverParams{TextDocumentPositionParams: at}))
	if hover == nil {
		return ""
	}
	return hover.Contents.(*protocol.MarkupContent).Value
}

// hinted returns a buffer with its hints written in.
func (e *editor) hinted(name string) string {
	params := &protocol.InlayHintParams{TextDocument: e.id(name), Range: protocol.Range{End: protocol.Position{Line: 1 << 20}}}
	var edits []protocol.TextEdit
	for _, hint := range must(e.server.InlayHint(e.Context(), params)) {
		edits = append(edits, protocol.TextEdit{
			Range: protocol.Range{Start: hint.Position, End: hint.Position}, NewText: "«" + string(hint.Label.(protocol.String)) + "»",
		})
	}
	return e.applied(name, edits)
}

func (e *editor) complete(at protocol.TextDocumentPositionParams) (labels []string) {
	items, _ := must(e.server.Completion(e.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})).(protocol.CompletionItemSlice)
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels
}

func (e *editor) signature(at protocol.TextDocumentPositionParams) *protocol.SignatureHelp {
	return must(e.server.SignatureHelp(e.Context(), &protocol.SignatureHelpParams{TextDocumentPositionParams: at}))
}

func (e *editor) definition(at protocol.TextDocumentPositionParams) *protocol.Location {
	location, _ := must(e.server.Definition(e.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: at})).(*protocol.Location)
	return location
}

func (e *editor) rename(at protocol.TextDocumentPositionParams, newName string) (*protocol.WorkspaceEdit, error) {
	return e.server.Rename(e.Context(), &protocol.RenameParams{TextDocumentPositionParams: at, NewName: newName})
}

func (e *editor) format(name string) string {
	return e.applied(name, must(e.server.Formatting(e.Context(), &protocol.DocumentFormattingParams{TextDocument: e.id(name)})))
}
