package bundle

import (
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Needs is what some code asks of a library.
type Needs struct {
	root    *types.Package
	symbols map[symbol]bool
}

// calledByStandardLibrary holds the methods that the standard library looks for in the values that it is given.
var calledByStandardLibrary = strings.Fields(`Error Unwrap Is As String GoString Format Len Less Swap
	Read ReadAt ReadByte ReadFrom Write WriteAt WriteByte WriteString WriteTo Seek Close Uint64
	MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary`)

// Needs returns the need for some exported names, and for what any program gets from importing the library.
func (l *Library) Needs(names ...string) Needs {
	n := Needs{l.root, map[symbol]bool{{name: "init"}: true, {name: "_"}: true}}
	for _, name := range names {
		n.symbols[symbol{name: name}] = true
	}
	for _, name := range calledByStandardLibrary {
		n.symbols[symbol{anyType, name}] = true
	}
	return n
}

// Exports returns the need for all that the library exports.
func (l *Library) Exports() Needs {
	n := l.Needs()
	for _, name := range l.root.Scope().Names() {
		if token.IsExported(name) {
			n.addWithMethods(name)
		}
	}
	return n
}

// Add notes what a Go file needs, which imports the library under a name. It goes by tokens alone,
// which is quick on megabytes: whatever else follows a dot is taken for a method of any type.
func (n Needs) Add(source []byte, importName string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	type lexeme struct {
		kind token.Token
		text string
	}
	var last [4]lexeme // as in "= rt . Name"
	for last[3].kind != token.EOF {
		copy(last[:], last[1:])
		_, last[3].kind, last[3].text = s.Scan()
		switch name := last[3].text; {
		case last[2].kind != token.PERIOD:
		case last[1].text != importName:
			n.symbols[symbol{anyType, name}] = true
		case last[0].kind == token.ASSIGN:
			n.addWithMethods(name)
		default:
			n.symbols[symbol{name: name}] = true
		}
	}
}

// addWithMethods adds a name that the code may hand on as an alias, to callers who are free to use its methods.
func (n Needs) addWithMethods(name string) {
	n.symbols[symbol{name: name}] = true
	object, ok := n.root.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		return
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			n.symbols[methodSymbol(n.root.Path(), method.Obj().(*types.Func))] = true
		}
	}
}

func (n Needs) has(s symbol) bool {
	return n.symbols[s] || s.receiver != "" && n.symbols[symbol{name: s.receiver}] && n.symbols[symbol{anyType, s.name}]
}

// reach returns the declarations that are needed, and adds to n all that they use.
func (l *Library) reach(n Needs) []*declaration {
	isLive := map[*declaration]bool{}
	for known := -1; known < len(isLive); {
		known = len(isLive)
		for _, d := range l.declarations {
			if !isLive[d] && slices.ContainsFunc(d.declares, n.has) {
				isLive[d] = true
				for _, s := range d.uses {
					n.symbols[s] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(l.declarations), func(d *declaration) bool { return !isLive[d] })
}
