// Package bundle copies a library into as few files as its build constraints allow, with only the declarations
// that some code needs. The packages below the library's root are merged into it.
package bundle

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/module"
)

// Library is a package and those below it that it imports. Besides those, it may import only the standard library.
type Library struct {
	root         *types.Package
	fileSet      *token.FileSet
	declarations []*declaration // in the order of their files, so that they are initialised as in the original
}

// loader reads the files of all platforms together, so a name may have several declarations.
type loader struct {
	Library
	tree       fs.FS
	importPath string
	packages   map[string]*types.Package
	info       types.Info
	imported   map[string]string // the path that each name of an import stands for in the bundle
}

// Load reads the library that has the given import path from the root of a tree.
func Load(tree fs.FS, importPath string) (*Library, error) {
	l := &loader{
		Library:    Library{fileSet: token.NewFileSet()},
		tree:       tree,
		importPath: importPath,
		packages:   map[string]*types.Package{},
		info:       types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		imported:   map[string]string{},
	}
	root, err := l.load(importPath)
	l.root = root
	return &l.Library, err
}

func (l *loader) isInLibrary(importPath string) bool {
	return strings.HasPrefix(importPath+"/", l.importPath+"/")
}

// load resolves the names of a package. The standard library's packages are left empty, since they may not
// be on this machine and would take long to read; so type errors are expected, and some names stay unresolved.
func (l *loader) load(importPath string) (*types.Package, error) {
	if known := l.packages[importPath]; known != nil {
		return known, nil
	}
	if !l.isInLibrary(importPath) {
		unversioned, _, _ := module.SplitPathVersion(importPath)
		l.packages[importPath] = types.NewPackage(importPath, path.Base(unversioned))
		l.packages[importPath].MarkComplete()
		return l.packages[importPath], nil
	}
	files, err := l.parse(path.Join(".", strings.TrimPrefix(importPath, l.importPath)))
	if err != nil {
		return nil, err
	}
	var syntax []*ast.File
	for _, file := range files {
		for _, spec := range file.Imports {
			if _, err := l.load(strings.Trim(spec.Path.Value, `"`)); err != nil {
				return nil, err
			}
		}
		syntax = append(syntax, file.File)
	}
	config := types.Config{Importer: l, Error: func(error) {}}
	pkg, _ := config.Check(importPath, l.fileSet, syntax, &l.info)
	l.packages[importPath] = pkg
	for _, file := range files {
		l.declare(pkg, file)
	}
	return pkg, nil
}

// Import returns a package that is already loaded.
func (l *loader) Import(importPath string) (*types.Package, error) {
	return l.packages[importPath], nil
}

// sourceFile is a Go file, parsed without its comments.
type sourceFile struct {
	*ast.File
	origin
	lines []string
}

// parse returns the Go files of a folder, and adds each of its assembly files as one declaration.
func (l *loader) parse(dir string) ([]sourceFile, error) {
	entries, err := fs.ReadDir(l.tree, dir)
	if err != nil {
		return nil, err
	}
	var files []sourceFile
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if ext := path.Ext(name); ext != ".go" && ext != ".s" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, err := fs.ReadFile(l.tree, name)
		if err != nil {
			return nil, err
		}
		text := strings.ReplaceAll(string(content), "\r\n", "\n")
		from := origin{name, platformOf(entry.Name(), text)}
		if path.Ext(name) == ".s" {
			l.declarations = append(l.declarations, assemblyFile(from, text))
			continue
		}
		file, err := parser.ParseFile(l.fileSet, name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, sourceFile{file, from, strings.Split(text, "\n")})
	}
	return files, nil
}

var (
	buildLine      = regexp.MustCompile(`(?m)^//go:build .*\n\n`)
	assemblySymbol = regexp.MustCompile(`·(\w+)`)
)

// assemblyFile is kept whole if any of its symbols is needed, and then needs the Go declarations of them all.
func assemblyFile(from origin, text string) *declaration {
	d := &declaration{origin: from, assembly: strings.Replace(text, from.platform.constraint, "", 1)}
	for _, match := range assemblySymbol.FindAllStringSubmatch(text, -1) {
		d.declares = append(d.declares, symbol{name: match[1]})
	}
	d.uses = d.declares
	return d
}
