package outdir

import (
	"bytes"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/passes/elaborate"
)

// digits returns the example's package in a fresh module.
func digits(t *testing.T, predictOnly bool) []codegen.File {
	source, err := os.ReadFile("../../../examples/digits/model.net")
	if err != nil {
		t.Fatal(err)
	}
	model, err := elaborate.Source("model.net", source)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/app\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := Generate(model, Options{Dir: filepath.Join(dir, "digits"), Source: "model.net", PredictOnly: predictOnly})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestTheDigitsPackageIsSmall(t *testing.T) {
	for predictOnly, mostBytes := range map[bool]int{false: 600_000, true: 250_000} {
		files := digits(t, predictOnly)
		files = append(files, codegen.File{Name: ".gitattributes", Data: []byte(missingAttributes("", files))})
		var names []string
		size := 0
		for _, file := range files {
			names = append(names, file.Name)
			size += len(file.Data)
			if regexp.MustCompile(`cuda|ebitengine`).Match(file.Data) {
				t.Errorf("%s has code for a GPU", file.Name)
			}
		}
		if len(files) > 16 || size > mostBytes {
			t.Errorf("with PredictOnly %t, the package has %d bytes in %d files: %q", predictOnly, size, len(files), names)
		}
	}
}

// noPackages spares a test the compiling of each platform's standard library. Without it, only errors about names count.
type noPackages struct{}

var misnamed = regexp.MustCompile(`undefined: \w+$|redeclared|imported and not used`)

func (noPackages) Import(path string) (*types.Package, error) {
	unversioned, _, _ := module.SplitPathVersion(path)
	return types.NewPackage(path, filepath.Base(unversioned)), errors.ErrUnsupported
}

func TestThePrivateRuntimeIsWholeOnEveryPlatform(t *testing.T) {
	for _, files := range [][]codegen.File{digits(t, false), digits(t, true)} {
		for _, platform := range strings.Fields("linux/amd64 darwin/arm64 windows/amd64 openbsd/386 js/wasm plan9/arm") {
			var context build.Context
			context.GOOS, context.GOARCH, _ = strings.Cut(platform, "/")
			var syntax []*ast.File
			fileSet := token.NewFileSet()
			for _, file := range files {
				context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Data)), nil }
				if matches, _ := context.MatchFile("", filepath.Base(file.Name)); !matches || !inRuntime(file.Name) || filepath.Ext(file.Name) != ".go" {
					continue
				}
				parsed, err := parser.ParseFile(fileSet, file.Name, file.Data, 0)
				if err != nil {
					t.Fatal(err)
				}
				syntax = append(syntax, parsed)
			}
			config := types.Config{Importer: noPackages{}, Error: func(err error) {
				if misnamed.MatchString(err.Error()) {
					t.Errorf("on %s: %v", platform, err)
				}
			}}
			if pkg, _ := config.Check("runtime", fileSet, syntax, nil); pkg.Scope().Lookup("Load") == nil {
				t.Errorf("on %s, the runtime has no Load", platform)
			}
		}
	}
}

func TestAttributesAreOnlyAddedTo(t *testing.T) {
	files := []codegen.File{{Name: "netc_model.go"}, {Name: "netc_tables.bin"}, {Name: runtimeDir + "/a.go"}, {Name: runtimeDir + "/b.s"}, {Name: copyName(nil)}}
	const model, rest = "/netc_model.go linguist-generated\n", "/netc_tables.bin linguist-generated binary\n/internal/netcrt/** linguist-generated\n"
	for existing, added := range map[string]string{
		"":                         model + rest,
		"*.safetensors filter=lfs": "\n" + model + rest,
		"\xff\xfe*\x00\n\x00":      "",
		"* text=auto\r\n":          strings.ReplaceAll(model+rest, "\n", "\r\n"),
		"\uFEFF/netc_model.go -linguist-generated\n": rest,
	} {
		dir := t.TempDir()
		name := filepath.Join(dir, ".gitattributes")
		if existing != "" {
			if err := os.WriteFile(name, []byte(existing), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			if err := MarkGenerated(dir, files); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(name); string(got) != existing+added {
			t.Errorf("%q became %q", existing, got)
		}
	}
}
