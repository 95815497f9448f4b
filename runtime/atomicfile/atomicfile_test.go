//go:build linux || darwin

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheUmaskHoldsAndAReplacedFileKeepsItsMode(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o077))
	wantMode := func(path string, want fs.FileMode) {
		t.Helper()
		info, err := os.Stat(path)
		if check(t, err); info.Mode() != want {
			t.Errorf("%s has the mode %v, not %v", path, info.Mode(), want)
		}
	}
	check(t, WriteFile("a", nil))
	wantMode("a", 0o600)
	for _, mode := range []fs.FileMode{0o664, 0o400} {
		check(t, os.Chmod("a", mode))
		check(t, WriteFile("a", nil))
		wantMode("a", mode)
	}
	syscall.Umask(0o002)
	check(t, WriteFile("b", nil))
	wantMode("b", 0o664)
	check(t, WriteFileLike("c", "a", nil))
	wantMode("c", 0o400)
}

func TestOnlyAbandonedFilesAreSwept(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile(".netc-notes.tmp", nil, 0o600))
	running, err := Create("running")
	check(t, err)
	killed, err := Create("killed")
	check(t, err)
	check(t, killed.Close()) // as the system does for a process that ends
	discarded, err := Create("discarded")
	check(t, err)
	discarded.Discard()
	check(t, running.Commit())
	if names, _ := filepath.Glob("*"); !slices.Equal(names, []string{".netc-notes.tmp", "running"}) {
		t.Errorf("the folder holds %q", names)
	}
}

func TestRefusalsNameThePath(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("folder", 0o700))
	check(t, os.Symlink("folder", "link"))
	for path, want := range map[string]string{"folder": "it is not a plain file", "link": "it is a symbolic link", "absent/a": "no such file"} {
		if err := WriteFile(path, nil); err == nil || !strings.HasPrefix(err.Error(), "write "+path+": "+want) {
			t.Errorf("writing %s gives %v", path, err)
		}
	}
}
