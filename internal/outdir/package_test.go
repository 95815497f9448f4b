package outdir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/passes/elaborate"
)

func TestTheDigitsPackageIsSmall(t *testing.T) {
	source, err := os.ReadFile("../../examples/digits/model.net")
	if err != nil {
		t.Fatal(err)
	}
	model, err := elaborate.Source("model.net", source)
	if err != nil {
		t.Fatal(err)
	}
	enter(t, map[string]string{"go.mod": "module example.com/app\n"})
	for predictOnly, mostBytes := range map[bool]int{false: 600_000, true: 250_000} {
		files, err := Generate(model, Options{Dir: "digits", Source: "model.net", PredictOnly: predictOnly})
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, codegen.File{Name: ".gitattributes", Data: []byte(missingAttributes("", files))})
		var names []string
		size := 0
		for _, file := range files {
			names = append(names, file.Name)
			size += len(file.Data)
		}
		if len(files) > 16 || size > mostBytes {
			t.Errorf("with PredictOnly %t, the package has %d bytes in %d files: %q", predictOnly, size, len(files), names)
		}
	}
}

func TestAttributesAreOnlyAddedTo(t *testing.T) {
	files := []codegen.File{{Name: "netc_model.go"}, {Name: "netc_tables.bin"}, {Name: runtimeDir + "/a.go"}, {Name: runtimeDir + "/b.s"}, {Name: copyName(nil)}}
	const model, rest = "/netc_model.go linguist-generated\n", "/netc_tables.bin linguist-generated binary\n/internal/netcrt/** linguist-generated\n"
	for existing, added := range map[string]string{
		"":                                           model + rest,
		"*.safetensors filter=lfs":                   "\n" + model + rest,
		"* text=auto\r\n":                            strings.ReplaceAll(model+rest, "\n", "\r\n"),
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
