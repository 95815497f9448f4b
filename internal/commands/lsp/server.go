// Package lsp is netc's language server.
//
// An edit takes effect at once, in the order of arrival, and starts an analysis of each open file that it bears on.
// A request takes the latest analysis and then runs beside later messages, so nothing waits behind a slow source.
//
//	server.go       the connection, and the start and end of a session
//	documents.go    the open files
//	analysis.go     the front end's work on one of them; sources.go gives it their text
//	positions.go    the protocol's lines and UTF-16 columns; library.go makes the library's files visible
//	renaming.go     what a new name would change
//
// Each other file answers one kind of request, and package symbols tells them what names mean.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

type server struct {
	protocol.UnimplementedServer
	client     protocol.Client
	session    context.Context // lasts as long as the connection
	exit       context.CancelFunc
	version    string
	tokenizers tokenizerCache

	// Initialize sets these, before any other request runs.
	roots          []string // the folders of the workspace
	confirmsEdits  bool
	refreshesHints bool

	mu         sync.Mutex
	documents  map[string]*document // by path
	published  map[uri.URI][]fault  // what the editor shows
	isShutDown bool
}

// Serve speaks the Language Server Protocol until the editor says to exit or closes the stream.
func Serve(ctx context.Context, stream io.ReadWriteCloser, version string) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), version: version, documents: map[string]*document{}}
	s.tokenizers.known = map[tokenizerKey]cachedTokenizer{}
	s.session, s.exit = context.WithCancel(ctx)
	defer s.exit()

	// protocol.NewServer would run notifications side by side, and so apply edits out of order.
	conn.Go(s.session, guarded(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	select {
	case <-conn.Done():
		return conn.Err()
	case <-s.session.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isShutDown {
		return errors.New("the editor said to exit before it said to shut down")
	}
	return nil
}

// codec encodes the protocol's unions, which plain JSON cannot decode.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// guarded drops a notification that is unknown or malformed, whose error would end the connection.
// It also hides the end of a request's context: jsonrpc2 recycles that, while a derived context may still be watching it.
func guarded(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		result, err := handle(context.WithoutCancel(ctx), request)
		if !request.IsCall() {
			return nil, nil
		}
		return result, err
	}
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		s.roots = append(s.roots, pathOf(folder.URI))
	}
	if workspace := params.Capabilities.Workspace; workspace != nil {
		edits, hints := workspace.WorkspaceEdit, workspace.InlayHint
		s.confirmsEdits = edits != nil && edits.ChangeAnnotationSupport != nil
		s.refreshesHints = hints != nil && hints.RefreshSupport != nil && *hints.RefreshSupport
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "netc", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
			CompletionProvider:         &protocol.CompletionOptions{},
			SignatureHelpProvider:      &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}, RetriggerCharacters: []string{":"}},
			RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
			HoverProvider:              yes,
			InlayHintProvider:          yes,
			DefinitionProvider:         yes,
			DocumentFormattingProvider: yes,
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isShutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}
