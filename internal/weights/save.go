package weights

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/atomicfile"
)

// Save writes freshly trained weights atomically, unless one of them is not finite.
// Other weights that are already at path are first copied to a backup, whose path it returns.
func Save(path string, content []byte, model *ir.Model) (backup string, err error) {
	if _, err := decode(content, model); err != nil {
		return "", fmt.Errorf("training left weights that cannot be used: %w; try a lower rate", err)
	}
	earlier, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil || bytes.Equal(earlier, content):
		return "", err
	default:
		if backup, err = backUp(path, earlier); err != nil {
			return "", err
		}
	}
	return backup, atomicfile.WriteFile(path, content)
}

// backUp makes sure that one of path's numbered backups holds content.
func backUp(path string, content []byte) (string, error) {
	for number := 1; ; number++ {
		backup := numbered(path, number)
		existing, err := os.ReadFile(backup)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return backup, atomicfile.WriteFileLike(backup, path, content)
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
