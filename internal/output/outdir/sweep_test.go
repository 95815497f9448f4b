//go:build linux || darwin

package outdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/netc/netc/runtime/atomicfile"
)

func TestABuildRemovesWhatAKilledOneLeft(t *testing.T) {
	dir := t.TempDir()
	left, err := atomicfile.Create(filepath.Join(dir, "netc_model.go"))
	if err != nil {
		t.Fatal(err)
	}
	_ = left.Close() // as the system does for a process that is killed
	changes, err := Compare(dir, nil)
	if err == nil {
		err = changes.Apply()
	}
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}
