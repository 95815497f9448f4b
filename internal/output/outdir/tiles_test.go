package outdir

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/passes/elaborate"
)

var tileName = regexp.MustCompile(`\bTileInt[[:alnum:]]+`)

func tilesIn(files []codegen.File) (names []string) {
	for _, file := range files {
		if inRuntime(file.Name) {
			names = append(names, tileName.FindAllString(string(file.Data), -1)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestThePrivateRuntimeHasOnlyTheTilesInUse(t *testing.T) {
	if got := tilesIn(digits(t, true)); got != nil {
		t.Errorf("a net of floats gets %v", got)
	}
	archive, err := txtar.ParseFile("../../../passes/testdata/tiles.txtar")
	if err != nil {
		t.Fatal(err)
	}
	model, err := elaborate.Source("model.net", archive.Files[0].Data)
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "go.mod"), []byte("module example.com/app\n\ngo 1.22\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(root, "coded")
	files, err := Generate(model, Options{Dir: dir, Source: "model.net", InstructionSets: []string{"avxvnni", "neon"}})
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Fields("TileInt8x4AVX2 TileInt8x4AVXVNNI TileInt8x4NEON TileInt8x4Portable")
	if got := tilesIn(files); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	if err := os.MkdirAll(filepath.Join(dir, runtimeDir), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
