package codegen

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/dave/jennifer/jen"
)

// RuntimeName is what generated code calls the runtime, whose own name is also that of a standard package.
const RuntimeName = "rt"

// rt returns a name in the runtime.
func (g *generator) rt(name string) *jen.Statement { return jen.Qual(g.Runtime, name) }

// goFile is a Go file being written. It formats one declaration at a time, since the
// syntax tree of a deep net's whole file would take more memory than its plan.
type goFile struct {
	name string
	head *jen.File // all that comes before the declarations
	body bytes.Buffer
	err  error
}

// newGoFile starts a file, with a build constraint unless that is "".
func (g *generator) newGoFile(name, constraint string) *goFile {
	head := jen.NewFile(g.Package)
	head.ImportAlias(g.Runtime, RuntimeName)
	head.HeaderComment(g.header() + buildLine(constraint))
	return &goFile{name: name, head: head}
}

func buildLine(constraint string) string {
	if constraint == "" {
		return ""
	}
	return "\n//go:build " + constraint + "\n"
}

// declare appends declarations, on consecutive lines.
func (f *goFile) declare(lines ...jen.Code) {
	f.err = cmp.Or(f.err, jen.Custom(jen.Options{Multi: true}, lines...).RenderWithFile(&f.body, f.head))
	f.body.WriteByte('\n')
}

// imports makes the file import a package for the sake of text that is printed into its body.
// Jennifer imports what it has rendered a name of.
func (f *goFile) imports(path string) {
	f.err = cmp.Or(f.err, jen.Qual(path, "_").RenderWithFile(io.Discard, f.head))
}

func (f *goFile) finish() (File, error) {
	var text bytes.Buffer
	if err := cmp.Or(f.err, f.head.Render(&text)); err != nil {
		return File{}, fmt.Errorf("generated %s is not valid Go: %w", f.name, err)
	}
	return File{f.name, append(text.Bytes(), f.body.Bytes()...)}, nil
}
