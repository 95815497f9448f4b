package engine

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"text/template"

	"github.com/netc/netc"
	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/output/outdir"
	"github.com/netc/netc/ir"
)

//go:embed child/*.go wire/*.go main.go.tmpl
var childSource embed.FS

// sourceDir is where this package lies in netc's module.
const sourceDir = "internal/commands/engine/"

// ChildPackages returns what a child imports from netc's module besides the runtime, by the files' paths in it.
func ChildPackages() []codegen.File {
	files, _ := outdir.Copy(netc.Module, "mpi") // it is embedded
	names, _ := fs.Glob(childSource, "*/*.go")  // the pattern is well formed
	for _, name := range names {
		text, _ := childSource.ReadFile(name) // it has just been listed
		files = append(files, codegen.File{Name: sourceDir + name, Data: text})
	}
	return files
}

// Net is a model and its generated package.
type Net struct {
	Model      *ir.Model
	ImportPath string
	OnGPU      bool // the package is built for one, and the child uses it

	OnlyPredicts bool // the package is built without training
}

// Trains reports whether the package has the loss and a trainer.
func (n Net) Trains() bool { return n.Model.Training != nil && !n.OnlyPredicts }

// Name returns that of the package.
func (n Net) Name() string { return path.Base(n.ImportPath) }

// Methods returns those of the generated Model that predict one example: Predict, and then one for each entry.
func (n Net) Methods() []string {
	return append([]string{wire.PredictMethod}, codegen.EntryMethods(n.Model)...)
}

// ChildMain returns the main package of a child. It serves the net whose Name is its argument, or else the first.
func ChildMain(nets ...Net) codegen.File {
	var text bytes.Buffer
	err := template.Must(template.ParseFS(childSource, "main.go.tmpl")).Execute(&text, struct {
		Module string
		Nets   []Net
	}{netc.Module, nets})
	if err != nil {
		panic(err) // the template and its data are both ours
	}
	return codegen.File{Name: "main.go", Data: text.Bytes()}
}
