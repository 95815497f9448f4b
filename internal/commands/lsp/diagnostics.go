package lsp

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/parser"
)

// fault is a diagnostic as the editor shows it.
type fault struct {
	protocol.Location
	message string
	cause   protocol.Location // of a fault that stands at an import for one in the imported file
}

// diagnostics returns what netc check would: a file with syntax errors gets only those.
func (a *analysis) diagnostics() dsl.Diagnostics {
	if a.file.SyntaxError == nil {
		return a.inspection.Faults
	}
	if faults, ok := errors.AsType[dsl.Diagnostics](a.file.SyntaxError); ok {
		return faults
	}
	return dsl.Diagnostics{a.file.Diagnose(a.file.Start(), a.file.SyntaxError.Error())}
}

// placeFaults shows a fault in another file both there and at the import that leads to it.
func (a *analysis) placeFaults(files *sources) (faults []fault) {
	known := map[string]*lines{a.path: a.lines}
	locate := func(pos dsl.Pos) protocol.Location {
		if known[pos.Path()] == nil {
			text, _ := files.Source(pos.Path()) // if it has gone since, the fault stands at its start
			known[pos.Path()] = linesOf(string(text))
		}
		return protocol.Location{URI: files.uriOf(pos.Path()), Range: known[pos.Path()].tokenAt(int(pos.Offset))}
	}
	for _, d := range a.diagnostics() {
		at := locate(d.Pos)
		faults = append(faults, fault{Location: at, message: strings.Join(append([]string{d.Message}, d.Notes...), "\n")})
		i := slices.IndexFunc(a.file.Imports, func(i symbols.Import) bool { return i.File.Reaches(d.Pos.Path()) })
		if d.Pos.Path() != a.path && i >= 0 {
			faults = append(faults, fault{locate(a.file.Imports[i].Import.Path.At()), d.Pos.String() + ": " + d.Message, at})
		}
	}
	return faults
}

// tokenAt returns the range of the token at an offset, which is empty at the end of a line.
func (l *lines) tokenAt(offset int) protocol.Range {
	token := parser.FirstToken(l.text[min(offset, len(l.text)):])
	return l.span(offset, strings.TrimSpace(token.Text))
}

func (f fault) diagnostic() protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    f.Range,
		Severity: protocol.DiagnosticSeverityError,
		Source:   protocol.NewOptional("netc"),
		Message:  protocol.String(f.message),
	}
	if f.cause != (protocol.Location{}) {
		d.RelatedInformation = []protocol.DiagnosticRelatedInformation{{Location: f.cause, Message: "the fault is here"}}
	}
	return d
}

// publish sends the faults of a document, and of each other file whose faults have changed. The caller holds the lock.
func (s *server) publish(subject uri.URI) {
	current := s.faultsByFile()
	files := map[uri.URI][]fault{subject: nil}
	maps.Copy(files, s.published)
	maps.Copy(files, current)
	for file := range files {
		if file != subject && slices.Equal(current[file], s.published[file]) {
			continue
		}
		params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: []protocol.Diagnostic{}}
		if d := s.documents[pathOf(file)]; d != nil && d.settled == d.latest {
			params.Version.Set(d.version)
		}
		for _, f := range current[file] {
			params.Diagnostics = append(params.Diagnostics, f.diagnostic())
		}
		_ = s.client.PublishDiagnostics(s.session, params) // Serve reports a broken connection
	}
	s.published = current
}

// faultsByFile joins the faults of all analyses, of which several may find the same in a file that they import.
func (s *server) faultsByFile() map[uri.URI][]fault {
	byFile := map[uri.URI][]fault{}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		settled := s.documents[path].settled
		if settled == nil {
			continue
		}
		for _, f := range settled.faults {
			if !slices.Contains(byFile[f.URI], f) {
				byFile[f.URI] = append(byFile[f.URI], f)
			}
		}
	}
	return byFile
}
