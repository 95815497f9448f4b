package data

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// chunkValues is about how many values a Reader returns at a time.
const chunkValues = 1 << 19

// rowReader reads one file, or one tensor in it.
type rowReader interface {
	// addRow appends a row to each column, or returns io.EOF.
	addRow(to []*Column) error
}

// part is the share of each row that one file supplies.
type part struct {
	rowReader
	path    string
	columns []*Column
}

// Reader joins files into rows, and holds only a chunk of them at a time.
type Reader struct {
	need    Need
	parts   []part
	keys    []keyReader
	files   []io.Closer
	chunk   Set // into which the parts' columns point
	first   Set // read by Open, until Chunks yields it
	rows    int // read so far, the skipped among them
	ended   bool
	skipped skipped

	// Images lists the file of each row, if the rows come from a folder or an image.
	Images []string
	// Warn, if it is set, is told at the end about rows that were left out because a target was missing.
	Warn func(message string)
}

// Open reads the first chunk, so that a small file is known to be good before any long work starts.
// Each file's format is told from its content. The caller must Close the reader.
func Open(sources []Source, need Need) (*Reader, error) {
	r := &Reader{need: need, chunk: NewSet(need.Variables)}
	err := r.openParts(sources)
	if err == nil {
		r.first, err = r.next()
	}
	if err == nil && r.first == nil {
		err = fmt.Errorf("%s: %s", r.paths(), r.whyEmpty())
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) whyEmpty() string {
	if r.skipped.rows == 0 {
		return "the file has no rows"
	}
	return r.skipped.lacking.Name + " is missing in every row"
}

func (r *Reader) openParts(sources []Source) error {
	if r.need.hasPictureTargets {
		sources = splitFolder(sources, r.need.Variables)
	}
	unbound := slices.DeleteFunc(slices.Clone(r.need.Variables), func(v *ir.Variable) bool {
		return slices.ContainsFunc(sources, func(s Source) bool { return s.Variable == v })
	})
	for _, source := range sources {
		var wanted []*ir.Variable
		if source.Variable == nil {
			wanted, unbound = unbound, nil
		} else if slices.Contains(r.need.Variables, source.Variable) {
			wanted = []*ir.Variable{source.Variable}
		}
		if len(wanted) == 0 {
			continue
		}
		rows, err := r.openSource(source, wanted)
		if err != nil {
			return err
		}
		if w, ok := rows.(*windows); ok {
			if len(wanted) < len(r.need.Variables) {
				return fmt.Errorf("%s: the windows of a series come from one table; give that alone, with no NAME=", source.Path)
			}
			w.skipped = &r.skipped
		}
		p := part{rowReader: rows, path: source.Path}
		for _, v := range wanted {
			p.columns = append(p.columns, r.chunk.Column(v))
		}
		r.parts = append(r.parts, p)
	}
	if len(unbound) > 0 {
		return fmt.Errorf("no file supplies %s; add one as %s=FILE", variableNames(unbound), unbound[0].Name)
	}
	if err := r.pairFolders(); err != nil {
		return err
	}
	return r.openKeys()
}

// Close closes the files.
func (r *Reader) Close() {
	for _, file := range r.files {
		_ = file.Close() // it was only read
	}
}

// Chunks yields the rows, once. Each chunk has a column for each variable, in their order.
func (r *Reader) Chunks() iter.Seq2[Set, error] {
	return func(yield func(Set, error) bool) {
		for chunk, err := r.first, error(nil); chunk != nil || err != nil; chunk, err = r.next() {
			r.first = nil
			if !yield(chunk, err) || err != nil {
				return
			}
		}
		if r.skipped.rows > 0 && r.Warn != nil {
			r.Warn(fmt.Sprintf("%s: %s", r.paths(), r.skipped))
		}
	}
}

// Head takes the first rows into memory: all of them, unless they pass a number of values.
func (r *Reader) Head(values int) (set Set, err error) {
	for chunk, err := range r.Chunks() {
		if err != nil {
			return nil, err
		}
		set = set.Append(chunk)
		if set.size() > values {
			break
		}
	}
	return set, nil
}

// next returns one or more rows, or nil at the end.
func (r *Reader) next() (Set, error) {
	for !r.ended {
		before := r.rows
		chunk, err := r.readChunk()
		if err != nil {
			return nil, err
		}
		if err := r.need.check(chunk, before); err != nil {
			return nil, fmt.Errorf("%s: %w", r.paths(), err)
		}
		chunk = r.skipped.drop(chunk, before)
		if chunk.Rows() > 0 {
			return chunk, nil
		}
	}
	return nil, nil
}

func (r *Reader) readChunk() (Set, error) {
	least := r.rows + 1
	if slices.ContainsFunc(r.need.Variables, isImage) {
		least = r.rows + 4*runtime.GOMAXPROCS(0) // to keep every core decoding
	}
	for !r.ended && (r.rows < least || r.chunk.size() < chunkValues) {
		if err := r.addRow(); err != nil {
			return nil, err
		}
	}
	chunk := slices.Clone(r.chunk)
	for i, column := range chunk {
		r.chunk[i] = Column{Variable: column.Variable, Values: make([]float32, 0, len(column.Values))}
		if err := chunk[i].decodeImages(); err != nil {
			return nil, err
		}
	}
	return chunk, nil
}

func (r *Reader) addRow() error {
	var ended, longer *part
	for i, p := range r.parts {
		switch err := p.addRow(p.columns); {
		case err == nil:
			longer = &r.parts[i]
		case errors.Is(err, io.EOF):
			ended = &r.parts[i]
		default:
			return fmt.Errorf("%s: %w", p.path, err)
		}
	}
	if ended != nil && longer != nil {
		return fmt.Errorf("%s has %d rows, but %s has more", ended.path, r.rows, longer.path)
	}
	r.ended = ended != nil
	if r.ended {
		return nil
	}
	r.rows++
	return r.addKeys()
}

// paths names the files, for a message.
func (r *Reader) paths() string {
	paths := make([]string, len(r.parts))
	for i, p := range r.parts {
		paths[i] = p.path
	}
	return strings.Join(paths, ", ")
}
