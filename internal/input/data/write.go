package data

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/atomicfile"
)

// Predictions is a net's outputs, and what a file says about them. Open understands the file, unless it is a table of sequences.
type Predictions struct {
	Chunks  iter.Seq2[Set, error]
	Rows    int      // in all
	Images  []string // the file that each row was read from, or nil
	Kept    []*KeptColumn
	Classes map[*ir.Variable][]string // for an output that has an element for each named class
	Adapt   Adapter                   // if not nil, gives the tensors other names and shapes than the net's
}

// KeptColumn is one of the data, which goes before the predictions so as to say what each is for.
type KeptColumn struct {
	name  string
	cells []string
}

// Keep has a reader of the need fill some columns. With windows those of the series come first, since rows may be left out.
func (n *Need) Keep(names []string) (kept []*KeptColumn) {
	if n.HasWindows() {
		names = slices.Concat(seriesColumns(n.training), names)
	}
	for _, name := range names {
		if slices.ContainsFunc(kept, func(c *KeptColumn) bool { return Simplify(c.name) == Simplify(name) }) {
			continue
		}
		c := &KeptColumn{name: name}
		kept = append(kept, c)
		n.Keys = append(n.Keys, Key{Name: name, Purpose: "--keep names", Add: c.add})
	}
	return kept
}

func (c *KeptColumn) add(cell string) error {
	c.cells = append(c.cells, strings.Clone(cell))
	return nil
}

// writer writes one format, a chunk at a time.
type writer interface {
	write(chunk Set) error
	finish() error
}

// writers has a writer to an empty file for each extension.
var writers = map[string]func(*os.File, Predictions) writer{
	".csv":         func(file *os.File, p Predictions) writer { return newTableWriter(file, p, ',') },
	".tsv":         func(file *os.File, p Predictions) writer { return newTableWriter(file, p, '\t') },
	".safetensors": func(file *os.File, p Predictions) writer { return &tensorWriter{Predictions: p, file: file} },
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckFormat returns an error unless Save knows the format that a path's extension stands for.
func CheckFormat(path string) error {
	if writers[extension(path)] == nil {
		return errors.New("the name must end in .csv, .tsv or .safetensors")
	}
	return nil
}

// Print writes CSV.
func (p Predictions) Print(w io.Writer) error {
	return p.feed(context.Background(), newTableWriter(w, p, ','))
}

// Save replaces the file at path only once the new one is complete, and keeps its permissions.
func (p Predictions) Save(ctx context.Context, path string) error {
	if err := CheckFormat(path); err != nil {
		return err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := p.feed(ctx, writers[extension(path)](file.File, p)); err != nil {
		return err
	}
	return file.Commit()
}

func (p Predictions) feed(ctx context.Context, w writer) error {
	for chunk, err := range p.Chunks {
		// An interrupt ends the source of the chunks too, but is the better reason.
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		if err := w.write(chunk); err != nil {
			return err
		}
	}
	return w.finish()
}
