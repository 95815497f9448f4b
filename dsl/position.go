package dsl

import (
	"fmt"
	"path/filepath"
	"unique"

	"github.com/alecthomas/participle/v2/lexer"
)

// Pos is a place in a source file. It is kept small, because places are most of a syntax tree.
type Pos struct {
	path         unique.Handle[string]
	Offset       int32 // in bytes
	Line, Column int32 // from 1; columns count characters
}

// PosOf returns the place of a token.
func PosOf(p lexer.Position) Pos {
	return Pos{unique.Make(p.Filename), int32(p.Offset), int32(p.Line), int32(p.Column)}
}

// Start returns the place at which a file begins.
func (f *File) Start() Pos { return Pos{path: unique.Make(f.Path), Line: 1, Column: 1} }

// Locate returns the path of a file that f names, as in an import.
func (f *File) Locate(name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

// Path returns the path of the file, or "" for the zero Pos.
func (p Pos) Path() string {
	if p == (Pos{}) {
		return ""
	}
	return p.path.Value()
}

// String returns path:line:column.
func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.Path(), p.Line, p.Column) }
