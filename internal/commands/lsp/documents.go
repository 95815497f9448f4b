package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// document is a file that the editor has open.
type document struct {
	buffer
	latest  *analysis
	settled *analysis // the last that has finished, whose faults the editor shows; nil at first
}

// buffer is one version of a document.
type buffer struct {
	uri     uri.URI
	version int32
	text    string
}

// pathOf returns what the front end calls a document. One that was never saved goes by its URI.
func pathOf(u uri.URI) string {
	if u.IsFile() {
		return u.FsPath()
	}
	return u.String()
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.update(buffer{params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text})
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok { // the only kind that was asked for
			s.update(buffer{params.TextDocument.URI, params.TextDocument.Version, whole.Text})
		}
	}
	return nil
}

func (s *server) update(b buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := pathOf(b.uri)
	if s.documents[path] == nil {
		s.documents[path] = &document{}
	}
	s.documents[path].buffer = b
	s.reanalyse(func(a *analysis) bool { return a.mayRead(path) })
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := pathOf(params.TextDocument.URI)
	if closed := s.documents[path]; closed != nil {
		closed.latest.cancel()
		delete(s.documents, path)
		s.reanalyse(func(a *analysis) bool { return a.mayRead(path) })
		s.publish(closed.uri)
	}
	return nil
}

// DidSave reads the closed files again, for editors that do not report changes to them.
func (s *server) DidSave(ctx context.Context, _ *protocol.DidSaveTextDocumentParams) error {
	return s.DidChangeWatchedFiles(ctx, nil)
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reanalyse(func(*analysis) bool { return true })
	return nil
}

// sources returns the files as they are. The caller holds the lock.
func (s *server) sources() *sources {
	files := &sources{buffers: map[string]buffer{}, tokenizers: &s.tokenizers}
	for path, d := range s.documents {
		files.buffers[path] = d.buffer
	}
	return files
}

// reanalyse replaces the analyses that are stale. The caller holds the lock.
func (s *server) reanalyse(isStale func(*analysis) bool) {
	files := s.sources()
	for path, d := range s.documents {
		if d.latest != nil && !isStale(d.latest) {
			continue
		}
		if d.latest != nil {
			d.latest.cancel()
		}
		d.latest = analyse(s.session, path, files, s.settle)
	}
}

// settle shows the results of an analysis that has finished, unless another has replaced it.
func (s *server) settle(a *analysis) {
	s.mu.Lock()
	d := s.documents[a.path]
	isLatest := d != nil && d.latest == a
	if isLatest {
		d.settled = a
		s.publish(d.uri)
	}
	s.mu.Unlock()

	// An editor asks by itself only for the hints of the file that it has changed.
	if isLatest && s.refreshesHints && (a.wasMissed.Load() || len(a.file.Imports) > 0) {
		_ = s.client.InlayHintRefresh(s.session) // old hints are no reason to stop
	}
}

// view is the state of the editor when a request came.
type view struct {
	*analysis             // of the request's document, with its names resolved
	others    []*analysis // of the other open files
	files     *sources
}

// view lets later messages in, once it has taken what they would change.
func (s *server) view(ctx context.Context, id protocol.TextDocumentIdentifier) (*view, error) {
	s.mu.Lock()
	v := &view{files: s.sources()}
	for path, d := range s.documents {
		if path == pathOf(id.URI) {
			v.analysis = d.latest
		} else {
			v.others = append(v.others, d.latest)
		}
	}
	s.mu.Unlock()
	if v.analysis == nil {
		return nil, refusal("%s is not open", id.URI)
	}
	jsonrpc2.Async(ctx)
	select {
	case <-v.resolved:
		return v, nil
	case <-ctx.Done():
		return nil, protocol.ErrRequestCancelled
	}
}

// refusal is an error that the editor shows as it is.
func refusal(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), format, args...)
}
