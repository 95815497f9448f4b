package outdir

import (
	"bytes"
	"go/build"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/netc/netc/passes/elaborate"
)

func TestOnlyANewGoSeesWebAssembly(t *testing.T) {
	model, err := elaborate.Source("model.net", []byte("net Small { input x [8]; output y = dense(x, 4) }"))
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "go.mod"), []byte("module example.com/app\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := Generate(model, Options{Dir: filepath.Join(root, "small"), Source: "model.net", InstructionSets: []string{"neon", "wasm"}})
	if err != nil {
		t.Fatal(err)
	}
	dependsOnTarget := regexp.MustCompile(`^netc_(dispatch|kernels)_`)
	for _, c := range []struct{ arch, tags, want string }{
		{"wasm", "go1.27", "netc_dispatch_wasm.go netc_kernels_wasm.s"},
		{"wasm", "", "netc_dispatch_other.go"},
		{"wasm", "go1.27 purego", "netc_dispatch_other.go"},
		{"arm64", "", "netc_dispatch_arm64.go netc_kernels_arm64.s"},
		{"amd64", "go1.27", "netc_dispatch_other.go"},
	} {
		context := build.Context{GOARCH: c.arch, BuildTags: strings.Fields(c.tags)}
		var got []string
		for _, file := range files {
			context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Data)), nil }
			if matches, _ := context.MatchFile("", path.Base(file.Name)); matches && dependsOnTarget.MatchString(file.Name) {
				got = append(got, file.Name)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s with the tags %q builds %v, not %s", c.arch, c.tags, got, c.want)
		}
	}
}
