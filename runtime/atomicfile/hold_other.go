//go:build !(linux || darwin || freebsd || netbsd || dragonfly)

package atomicfile

import (
	"os"
	"time"
)

// abandonedAfter is how long a file must have gone unwritten. It stands in for a lock, and covers the moment between
// closing and renaming. Windows also refuses to remove a file that is open.
const abandonedAfter = 10 * time.Minute

func hold(*os.File) {}

func removeUnlessHeld(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = os.Remove(path)
	}
}

func closeAndRename(file *os.File, path string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
