package symbols

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/passes/elaborate"
)

// A name that the compiler knows and this package does not is a rule of scope that they disagree on.
func TestEveryNameOfTheLibraryAndTheExamplesIsKnown(t *testing.T) {
	loader := NewLoader(elaborate.ReadImport)
	err := filepath.WalkDir("../../../../examples", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".net" {
			loader.Load(path)
		}
		return err
	})
	if err != nil || len(loader.Files()) == 0 {
		t.Fatal("found no examples:", err)
	}
	unlisted := slices.Concat(elaborate.Predeclared(), elaborate.CallOptions())
	for _, file := range slices.Concat(Library(), loader.Files()) {
		for _, r := range file.References {
			if r.Symbol == nil && !slices.Contains(unlisted, r.Text) {
				t.Errorf("%s: %s is unknown", r.Pos, r.Text)
			}
		}
	}
}
