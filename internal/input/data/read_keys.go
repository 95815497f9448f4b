package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Key is a column or a tensor that says where a row belongs, such as its date or its customer. The net need not read it.
type Key struct {
	Name    string
	Purpose string                  // for a message, such as "--keep names"
	Add     func(cell string) error // is given the text of each row that is an example
}

// keyReader takes a key from the row that was read last.
type keyReader struct {
	Key
	path  string
	cell  func() (string, error)
	place func() string
}

// openKeys finds each key in the first file that has it.
func (r *Reader) openKeys() error {
	for _, key := range r.need.Keys {
		found := len(r.keys)
		for i := 0; i < len(r.parts) && len(r.keys) == found; i++ {
			switch rows := r.parts[i].rowReader.(type) {
			case *cells:
				r.findKeyColumn(key, r.parts[i].path, rows.Table)
			case *windows:
				r.keys = append(r.keys, rows.key(key, r.parts[i].path))
			case tensorRows:
				r.findKeyTensor(key, r.parts[i].path)
			}
		}
		if len(r.keys) == found {
			return fmt.Errorf("%s: there is no column %s, which %s", r.paths(), Quote(key.Name), key.Purpose)
		}
	}
	return nil
}

func (r *Reader) findKeyColumn(key Key, path string, t *Table) {
	column := t.columnNamed(key.Name)
	if column < 0 {
		return
	}
	r.keys = append(r.keys, keyReader{
		Key: key, path: path,
		cell:  func() (string, error) { return strings.TrimSpace(t.row[column]), nil },
		place: func() string { return t.Locate(column) },
	})
}

// findKeyTensor opens the file again, since the net may read the same tensor.
func (r *Reader) findKeyTensor(key Key, path string) {
	// A variable with named classes may be a tensor of numbers or of text.
	like := &ir.Variable{Name: key.Name, Names: []string{key.Name}}
	opened, err := r.openSource(Source{Path: path, Tensor: key.Name}, []*ir.Variable{like})
	if err != nil {
		return
	}
	rows := opened.(tensorRows)[0]
	cell := func() (string, error) {
		if rows.done == rows.shape[0] {
			return "", fmt.Errorf("%s has only %d rows", Plain(key.Name), rows.done)
		}
		err := rows.readRaw()
		return rows.name(safetensors.Tensor{DType: rows.dtype, Data: rows.raw}, 0), err
	}
	place := func() string { return fmt.Sprintf("row %d, %s", rows.done, Plain(key.Name)) }
	r.keys = append(r.keys, keyReader{Key: key, path: path, cell: cell, place: place})
}

// addKeys hands over the keys of the row that was read last, unless it will be left out for want of a target.
func (r *Reader) addKeys() error {
	if r.keys == nil {
		return nil
	}
	isExample := !slices.ContainsFunc(r.chunk, func(c Column) bool { return c.Variable.IsLabel() && isNaN(c.Values[len(c.Values)-1]) })
	for _, key := range r.keys {
		cell, err := key.cell()
		if err == nil && isExample {
			err = key.Add(cell)
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", key.path, key.place(), err)
		}
	}
	return nil
}
