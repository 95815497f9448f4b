package lsp

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/commands/lsp/symbols"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate"
)

// renaming is a new name for a symbol. It is judged by making the change to a copy, and asking the front end about both.
type renaming struct {
	symbol  *symbols.Symbol
	newName string
	files   []*symbols.File // the one that declares the symbol, and all that import it
	before  *sources
}

func planRenaming(ctx context.Context, v *view, offset int, newName string, roots []string) (*renaming, error) {
	token := parser.FirstToken(newName)
	if !token.IsName || token.Text != newName || strings.ContainsAny(newName, ".'") || slices.Contains(elaborate.Predeclared(), newName) {
		return nil, refusal("%q cannot be a name", newName)
	}
	loader := symbols.NewLoader(v.files.Source)
	reference, err := renamable(load(loader, v.files, v.path), offset)
	if err != nil {
		return nil, err
	}
	r := &renaming{symbol: reference.Symbol, newName: newName, before: v.files}
	home := r.symbol.File
	paths := []string{home.Path}
	if !r.symbol.IsInNet {
		paths = slices.AppendSeq(paths, maps.Keys(v.files.buffers))
		paths = append(paths, importers(ctx, v.files, roots, filepath.Dir(home.Path))...)
	}
	for _, path := range paths {
		loader.Load(path)
	}
	for _, file := range loader.Files() {
		if !file.Reaches(home.Path) {
			continue
		}
		if file.SyntaxError != nil {
			return nil, refusal("%s has syntax errors, which may hide uses of %s; mend them first", file.Path, r.symbol.Name.Text)
		}
		r.files = append(r.files, file)
	}
	return r, nil
}

// importers returns the sources that may import something: anywhere in the workspace, or in one further folder.
func importers(ctx context.Context, files *sources, roots []string, folder string) (paths []string) {
	for _, root := range append([]string{folder}, roots...) {
		descends := slices.Contains(roots, root)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // what cannot be read cannot be changed
			case entry.IsDir() && path != root && (!descends || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case strings.EqualFold(filepath.Ext(path), ".net"):
				if text, _ := files.Source(path); bytes.Contains(text, []byte("import")) {
					paths = append(paths, path)
				}
			}
			return ctx.Err()
		})
	}
	return paths
}

// after returns the files as the renaming would leave them.
func (r *renaming) after() *sources {
	after := &sources{maps.Clone(r.before.buffers), r.before.tokenizers}
	for _, file := range r.files {
		var text strings.Builder
		copied := 0
		for _, reference := range file.References {
			if reference.Symbol == r.symbol {
				text.WriteString(file.Text[copied:reference.Pos.Offset] + r.newName)
				copied = int(reference.Pos.Offset) + len(reference.Text)
			}
		}
		after.buffers[file.Path] = buffer{text: text.String() + file.Text[copied:]}
	}
	return after
}

// check returns why the renaming is refused, or else what the user should know of it, if anything.
func (r *renaming) check(ctx context.Context) (warning string, err error) {
	after := r.after()
	loader := symbols.NewLoader(after.Source)
	var warnings []string
	for _, file := range r.files {
		renamed := loader.Load(file.Path)
		if renamed.SyntaxError != nil || len(renamed.References) != len(file.References) {
			return "", refusal("%s would be read as a keyword in %s", r.newName, file.Path)
		}
		if clash, found := firstClash(file, renamed); found {
			return "", refusal("%s already has a meaning at %s", r.newName, clash)
		}
		was := elaborate.Inspect(ctx, file.File, r.before)
		is := elaborate.Inspect(ctx, renamed.File, after)
		switch {
		case len(is.Faults) > len(was.Faults):
			return "", refusal("the new name would cause an error, at %s: %s", is.Faults[0].Pos, is.Faults[0].Message)
		case len(was.Faults) > 0:
			warnings = append(warnings, fmt.Sprintf("%s has errors, so netc cannot tell whether this renames weights.", filepath.Base(file.Path)))
		default:
			warnings = append(warnings, renamedWeights(file.Path, was, is)...)
		}
	}
	return strings.Join(warnings, " "), nil
}

// firstClash returns where two symbols of a file would become one, or one would become two.
func firstClash(file, renamed *symbols.File) (at dsl.Pos, found bool) {
	becomes := map[*symbols.Symbol]*symbols.Symbol{}
	was := map[*symbols.Symbol]*symbols.Symbol{}
	for i, reference := range file.References {
		before, after := reference.Symbol, renamed.References[i].Symbol
		next, isKnown := becomes[before]
		previous, isTaken := was[after]
		if isKnown && next != after || isTaken && previous != before {
			return reference.Pos, true
		}
		becomes[before] = after
		was[after] = before
	}
	return at, false
}

// renamedWeights returns a warning, or none if all the weights keep their names.
func renamedWeights(path string, was, is *elaborate.Inspection) []string {
	var changed []int
	for i, w := range was.Weights[:min(len(was.Weights), len(is.Weights))] {
		if w.Name != is.Weights[i].Name {
			changed = append(changed, i)
		}
	}
	if changed == nil {
		return nil
	}
	first := changed[0]
	return []string{fmt.Sprintf("This renames %s of %s, as %s to %s, so its trained weights will not load.",
		english.Plural(len(changed), "weight", ""), filepath.Base(path), was.Weights[first].Name, is.Weights[first].Name)}
}
