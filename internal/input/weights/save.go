package weights

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/atomicfile"
)

// Save writes freshly trained weights atomically, unless one of them is not finite.
// Other weights that are already at path are first copied to a backup, whose path it returns.
func Save(path string, content []byte, model *ir.Model) (backup string, err error) {
	runtime.Unchanging(content).ReadThrough(func() { backup, err = save(path, content, model) })
	return backup, err
}

func save(path string, content []byte, model *ir.Model) (backup string, err error) {
	if _, err := match(content, describe(model), model); err != nil {
		return "", fmt.Errorf("training left weights that cannot be used: %w; try a lower rate", err)
	}
	switch isSame, err := HasContent(path, content); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil || isSame:
		return "", err
	default:
		if backup, err = backUp(path); err != nil {
			return "", err
		}
	}
	return backup, atomicfile.WriteFile(path, content)
}

// backUp makes sure that one of path's numbered backups holds what path does.
func backUp(path string) (backup string, err error) {
	err = Scan(path, func(content []byte) error {
		for number := 1; ; number++ {
			backup = numbered(path, number)
			isSame, err := HasContent(backup, content)
			if errors.Is(err, fs.ErrNotExist) {
				return atomicfile.WriteFileLike(backup, path, content)
			}
			if err != nil || isSame {
				return err
			}
		}
	})
	return backup, err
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
