package elaborate

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/parser"
	"github.com/netc/netc/passes/elaborate/internal/fault"
	"github.com/netc/netc/passes/elaborate/internal/naming"
)

// module is a file whose declarations have been run.
type module struct {
	file      *dsl.File
	scope     *scope // its own names, within those that it imports, within the library's
	net       *dsl.Net
	isLibrary bool
	loaded    bool
}

func (e *elaborator) loadLibrary() {
	e.library = predeclared.nested()
	for _, file := range parser.Library() {
		e.declareAll(&module{file: file, scope: e.library, isLibrary: true})
	}
}

func (e *elaborator) load(file *dsl.File) *module {
	m := &module{file: file, scope: e.library.nested().nested()}
	e.modules[canonical(file.Path)] = m
	e.declareAll(m)
	m.loaded = true
	return m
}

func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// frameIn returns a frame for what stands outside any net or layer.
func (e *elaborator) frameIn(m *module) *frame {
	return &frame{pass: e.newPass(predicting), module: m, scope: m.scope, owner: &naming.Owner{}, tuning: untuned}
}

// declareAll takes constants last, so that layers may be declared in any order.
func (e *elaborator) declareAll(m *module) {
	f := e.frameIn(m)
	for _, s := range m.file.Body {
		if _, isImport := s.(*dsl.Import); !f.try(s.Head().Start, func() { f.declare(s) }) && isImport {
			f.giveUp() // every use of the missing names would be another fault
		}
	}
	for _, s := range m.file.Body {
		if constant, ok := s.(*dsl.Const); ok {
			f.try(constant.Start, func() {
				f.checkUndeclared(constant.Name)
				f.execute(constant)
			})
		}
	}
}

func (f *frame) declare(s dsl.Statement) {
	switch s := s.(type) {
	case *dsl.Const:
	case *dsl.Import:
		f.importFile(s)
	case *dsl.Layer:
		f.checkUndeclared(s.Name)
		f.scope.names[s.Name.Text] = poison{} // unless the signature is sound
		l := newLayer(s, f.module)
		l.checkSignature()
		f.scope.names[s.Name.Text] = l
	case *dsl.Net:
		if f.module.net != nil {
			panic(fault.Newf("a file holds one net, and %s is on line %d", f.module.net.Name.Text, f.module.net.Start.Line))
		}
		checkPlain(s.Name)
		f.module.net = s
	default:
		panic(fault.Newf("this statement belongs inside a net or a layer"))
	}
}

func (f *frame) checkUndeclared(name *dsl.Name) {
	if f.scope.names[name.Text] != nil {
		panic(fault.Newf("%s is declared twice in this file", name.Text).At(name.Pos))
	}
}

func (f *frame) importFile(s *dsl.Import) {
	relative := asString(f.eval(s.Path), "an import")
	path := f.module.file.Locate(relative)
	imported := f.modules[canonical(path)]
	if imported == nil {
		imported = f.load(f.parse(path, s.Path.At()))
	}
	if !imported.loaded {
		panic(fault.Newf("%s imports this file, directly or through others", relative).At(s.Path.At()))
	}
	imports := f.scope.outer
	for _, name := range slices.Sorted(maps.Keys(imported.scope.names)) {
		v := imported.scope.names[name]
		if known := imports.names[name]; known != nil && !f.equal(known, v) {
			v = ambiguous{}
		}
		imports.names[name] = v
	}
}

func (f *frame) parse(path string, at dsl.Pos) *dsl.File {
	source, err := f.readImport(path)
	if err != nil {
		panic(fault.Newf("cannot import %s: %v", path, err).At(at))
	}
	file, err := parser.Parse(path, source)
	if faults, ok := errors.AsType[dsl.Diagnostics](err); ok {
		for _, d := range faults {
			f.record(d)
		}
		panic(fault.Reported)
	}
	return file
}

// ReadImport reads a source file, and refuses what is too large or might block, such as a pipe.
func ReadImport(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > parser.MaxBytes) {
		return nil, errors.New("it is not a source file")
	}
	source, err := parser.ReadFile(path)
	return source, cmp.Or(errors.Unwrap(err), err)
}
