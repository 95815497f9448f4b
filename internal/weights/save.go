package weights

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/moby/sys/atomicwriter"

	"github.com/netc/netc/ir"
)

// Save writes freshly trained weights atomically, unless one of them is not finite.
// Other weights that are already at path are first copied to a backup, whose path it returns.
func Save(path string, content []byte, model *ir.Model) (backup string, err error) {
	if _, err := decode(content, model); err != nil {
		return "", fmt.Errorf("training left weights that cannot be used: %w; try a lower rate", err)
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		earlier, err := os.ReadFile(path)
		if err != nil || bytes.Equal(earlier, content) {
			return "", err
		}
		if backup, err = backUp(path, earlier, mode); err != nil {
			return "", err
		}
	}
	return backup, atomicwriter.WriteFile(path, content, mode)
}

// backUp makes sure that one of path's numbered backups holds content.
func backUp(path string, content []byte, mode fs.FileMode) (string, error) {
	for number := 1; ; number++ {
		backup := numbered(path, number)
		existing, err := os.ReadFile(backup)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return backup, atomicwriter.WriteFile(backup, content, mode)
		case err != nil || bytes.Equal(existing, content):
			return backup, err
		}
	}
}

// MoveAside renames a file to its first free numbered backup, and returns that.
func MoveAside(path string) (backup string, err error) {
	for number := 1; backup == "" || exists(backup); number++ {
		backup = numbered(path, number)
	}
	return backup, os.Rename(path, backup)
}

// numbered names a backup as `cp --backup=numbered` does.
func numbered(path string, number int) string { return fmt.Sprintf("%s.~%d~", path, number) }
