// Package symbols finds what each name in a source file refers to.
//
// It reads the syntax tree and runs nothing, so it also knows layers that are never called, branches that are never
// taken, and files with faults. Its rules of scope are those of package elaborate.
package symbols

import (
	"maps"
	"slices"

	"github.com/netc/netc/dsl"
)

// Symbol is one thing with a name. A name that is assigned again stays the same symbol.
type Symbol struct {
	Name      *dsl.Name // where it is first declared
	File      *File
	Statement dsl.Statement  // that declares it
	Parameter *dsl.Parameter // if it is one of a layer's
	IsLocal   bool           // to a net or a layer
	IsInNet   bool           // which no other file can import

	parameters map[string]*Symbol // of a layer
	holdsLayer bool               // as far as the syntax tells
}

// Layer returns the declaration of a layer, an optimiser or a builtin, and otherwise nil.
func (s *Symbol) Layer() *dsl.Layer {
	if s == nil || s.IsLocal {
		return nil
	}
	layer, _ := s.Statement.(*dsl.Layer)
	return layer
}

// HoldsLayer reports whether the symbol is a layer, or is declared in a way that gives it one.
func (s *Symbol) HoldsLayer() bool { return s.holdsLayer }

// Reference is a place at which a name is written.
type Reference struct {
	dsl.Name           // without a prime, and without what follows a dot
	Symbol     *Symbol // nil if there is none
	Definition dsl.Pos // the last statement before it that gave the name a value; its own place if it does so itself
}

// IsDefinition reports whether the name gets a value here.
func (r Reference) IsDefinition() bool { return r.Definition == r.Pos }

// File is a source file with its names resolved.
type File struct {
	*dsl.File
	SyntaxError error       // the tree lacks the faulty statements
	References  []Reference // in the order of their places
	Imports     []Import
	IsLibrary   bool

	globals *scope
	blocks  []block // each before those within it
}

// Import is a statement that imports a file.
type Import struct {
	*dsl.Import
	Path string
	File *File // nil if it cannot be read, or closes a cycle
}

// ReferenceAt returns the name that touches an offset.
func (f *File) ReferenceAt(offset int) (Reference, bool) {
	i, found := slices.BinarySearchFunc(f.References, offset, func(r Reference, offset int) int {
		switch start := int(r.Pos.Offset); {
		case offset < start:
			return 1
		case offset > start+len(r.Text):
			return -1
		}
		return 0
	})
	if !found {
		return Reference{}, false
	}
	return f.References[i], true
}

// Reaches reports whether the file is at path or imports it, directly or through others.
func (f *File) Reaches(path string) bool { return f.reaches(path, map[*File]bool{}) }

func (f *File) reaches(path string, seen map[*File]bool) bool {
	if f == nil || seen[f] {
		return false
	}
	seen[f] = true
	return f.Path == path || slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Path == path || i.File.reaches(path, seen) })
}

// Visible returns the symbols that a name at an offset could mean, the innermost first.
// One name may stand for both a value and a layer, as after conv = conv(x).
func (f *File) Visible(offset int) (visible []*Symbol) {
	innermost := f.globals
	for _, b := range f.blocks {
		if b.start < offset && offset <= b.end {
			innermost = b.scope
		}
	}
	type meaning struct {
		name    string
		isLayer bool
	}
	seen := map[meaning]bool{}
	for s := innermost; s != nil; s = s.outer {
		for _, name := range slices.Sorted(maps.Keys(s.symbols)) {
			symbol := s.symbols[name]
			m := meaning{name, symbol.holdsLayer}
			comesLater := symbol.IsLocal && int(symbol.Name.Pos.Offset)+len(name) >= offset
			if !seen[m] && !comesLater {
				seen[m] = true
				visible = append(visible, symbol)
			}
		}
	}
	return visible
}

// scope binds names.
type scope struct {
	symbols map[string]*Symbol
	outer   *scope
}

func (s *scope) nested() *scope { return &scope{map[string]*Symbol{}, s} }

// find returns the innermost symbol of a name. A call passes over those that hold no layer, if there is one that does.
func (s *scope) find(name string, isCalled bool) (innermost *Symbol) {
	for ; s != nil; s = s.outer {
		symbol := s.symbols[name]
		if symbol != nil && (symbol.holdsLayer || !isCalled) {
			return symbol
		}
		if innermost == nil {
			innermost = symbol
		}
	}
	return innermost
}

// block is the offsets between which a scope holds.
type block struct {
	*scope
	start, end int
}
