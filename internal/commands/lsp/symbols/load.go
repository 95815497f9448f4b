package symbols

import (
	"maps"
	"slices"
	"sync"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
)

// Loader reads files and their imports, each once, so that they share their symbols.
type Loader struct {
	read  func(path string) ([]byte, error)
	files map[string]*File // nil while one is being loaded
}

// NewLoader returns a loader that gets its text from read.
func NewLoader(read func(path string) ([]byte, error)) *Loader {
	return &Loader{read, map[string]*File{}}
}

// Load returns nil for a file that cannot be read.
func (l *Loader) Load(path string) *File {
	if file, isKnown := l.files[path]; isKnown {
		return file
	}
	l.files[path] = nil
	text, err := l.read(path)
	if err != nil {
		return nil
	}
	file := &File{}
	file.File, file.SyntaxError = parser.ParsePartly(path, text)
	file.globals = l.importAll(file).nested()
	file.declareGlobals()
	file.resolve()
	l.files[path] = file
	return file
}

// Files returns what has been loaded, imports too, in the order of their paths.
func (l *Loader) Files() (files []*File) {
	for _, path := range slices.Sorted(maps.Keys(l.files)) {
		if l.files[path] != nil {
			files = append(files, l.files[path])
		}
	}
	return files
}

// importAll returns the scope of what a file imports.
func (l *Loader) importAll(file *File) *scope {
	imported := library().globals.nested()
	for _, s := range file.Body {
		statement, isImport := s.(*dsl.Import)
		if !isImport {
			continue
		}
		name, isString := statement.Path.(*dsl.String)
		if !isString {
			continue
		}
		path := file.Locate(name.Parts[0])
		other := l.Load(path)
		file.Imports = append(file.Imports, Import{statement, path, other})
		if other != nil {
			maps.Copy(imported.symbols, other.globals.symbols)
		}
	}
	return imported
}

// Library returns the files of the standard library. Callers share them and must not change them.
func Library() []*File { return library().files }

type resolvedLibrary struct {
	files   []*File
	globals *scope // of all the files
}

var library = sync.OnceValue(func() resolvedLibrary {
	l := resolvedLibrary{globals: &scope{symbols: map[string]*Symbol{}}}
	for _, tree := range parser.Library() {
		file := &File{File: tree, IsLibrary: true, globals: l.globals}
		file.declareGlobals()
		l.files = append(l.files, file)
	}
	for _, file := range l.files {
		file.resolve()
	}
	return l
})

// declareGlobals comes before any name is resolved, since layers may be declared in any order.
func (f *File) declareGlobals() {
	for _, s := range f.Body {
		switch s := s.(type) {
		case *dsl.Const:
			f.globals.symbols[s.Name.Text] = &Symbol{Name: s.Name, File: f, Statement: s, holdsLayer: isWaitingLayer(s.Value)}
		case *dsl.Layer:
			layer := &Symbol{Name: s.Name, File: f, Statement: s, holdsLayer: true, parameters: map[string]*Symbol{}}
			for _, p := range s.Parameters {
				holdsLayer := p.Type != nil && p.Type.Text == "layer"
				layer.parameters[p.Name.Text] = &Symbol{Name: p.Name, File: f, Statement: s, Parameter: p, IsLocal: true, holdsLayer: holdsLayer}
			}
			f.globals.symbols[s.Name.Text] = layer
		}
	}
}
