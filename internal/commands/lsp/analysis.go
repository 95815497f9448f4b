package lsp

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/passes/elaborate"
)

// patience is how long a request waits for shapes before it answers without them.
const patience = 500 * time.Millisecond

// analysis is the front end's work on one version of a document and its imports.
// Its first stage takes time in proportion to the text. The second runs the source, and an edit cancels it.
type analysis struct {
	path   string
	cancel context.CancelFunc

	resolved chan struct{} // closed once these are set
	file     *symbols.File
	lines    *lines

	inspected    chan struct{} // closed once these are set
	inspection   *elaborate.Inspection
	faults       []fault
	wasCancelled bool // so the inspection is of a part only

	wasMissed atomic.Bool // a request has gone without its shapes
}

// analyse starts an analysis, and calls done when that has finished.
func analyse(ctx context.Context, path string, files *sources, done func(*analysis)) *analysis {
	a := &analysis{path: path, resolved: make(chan struct{}), inspected: make(chan struct{})}
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		a.file = load(symbols.NewLoader(files.Source), files, path)
		a.lines = linesOf(a.file.Text)
		close(a.resolved)

		a.inspection = &elaborate.Inspection{}
		if !a.file.IsLibrary {
			a.inspection = elaborate.Inspect(ctx, a.file.File, files)
		}
		a.wasCancelled = ctx.Err() != nil
		a.faults = a.placeFaults(files)
		close(a.inspected)
		done(a)
	}()
	return a
}

// mayRead reports whether a change to a file could alter the analysis.
func (a *analysis) mayRead(path string) bool {
	return a.path == path || !isClosed(a.resolved) || a.file.Reaches(path)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// values is what some analyses have found at each place. The first that knows a place speaks for it.
type values []map[dsl.Pos]*elaborate.Sightings

func (vs values) at(pos dsl.Pos) *elaborate.Sightings {
	for _, v := range vs {
		if seen := v[pos]; seen != nil {
			return seen
		}
	}
	return nil
}

// values waits a little for the document's values. Those of a file of layers come from the open nets that import it.
func (v *view) values(ctx context.Context) (found values) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	slices.SortFunc(v.others, func(a, b *analysis) int { return cmp.Compare(a.path, b.path) })
	for _, a := range append([]*analysis{v.analysis}, v.others...) {
		if !a.mayRead(v.path) {
			continue
		}
		select {
		case <-a.inspected:
		case <-ctx.Done():
			a.wasMissed.Store(true)
		}
		if isClosed(a.inspected) {
			found = append(found, a.inspection.Values)
		}
	}
	return found
}
