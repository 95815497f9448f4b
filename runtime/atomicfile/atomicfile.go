// Package atomicfile writes all the files of netc and its runtime. A file is replaced whole or not at all, whenever
// the process or the machine stops. A new file follows the umask, and a replaced one keeps its permissions.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A temporary file has a random number between these. Go ignores a file whose name starts with a dot.
const temporaryPrefix, temporarySuffix = ".netc-", ".tmp"

// File is the next content of a path. It is held, as [Sweep] can tell, until it is committed or discarded.
type File struct {
	*os.File
	path string
}

// WriteFile gives a path some content.
func WriteFile(path string, content []byte) error { return WriteFileLike(path, path, content) }

// WriteFileLike is WriteFile with the permissions of another file, if that exists.
func WriteFileLike(path, model string, content []byte) error {
	f, err := createLike(path, model)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(content); err != nil {
		return f.explain(err)
	}
	return f.Commit()
}

// Create starts the next content of a path. The caller must Discard the file, which does nothing after Commit.
func Create(path string) (*File, error) { return createLike(path, path) }

func createLike(path, model string) (*File, error) {
	f := &File{path: path}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, f.explain(err)
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, f.explain(errors.New("it is a symbolic link, whose target others may share"))
	case !info.Mode().IsRegular():
		return nil, f.explain(errors.New("it is not a plain file"))
	}
	mode := fs.FileMode(0o666)
	like, err := os.Stat(model)
	hasModel := err == nil
	if hasModel {
		mode = like.Mode().Perm()
	}
	Sweep(filepath.Dir(path))
	f.File, err = createHeld(filepath.Dir(path), mode)
	if err != nil {
		return nil, f.explain(err)
	}
	if hasModel {
		_ = f.Chmod(mode) // to undo the umask; not every file system has permissions
	}
	return f, nil
}

// createHeld tries again if another process sweeps the file away before it is held.
func createHeld(dir string, mode fs.FileMode) (*os.File, error) {
	for {
		name := filepath.Join(dir, fmt.Sprintf("%s%016x%s", temporaryPrefix, rand.Uint64(), temporarySuffix))
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return file, nil
		}
		_ = file.Close() // nothing was written
	}
}

// Commit puts what has been written in the place of the path.
func (f *File) Commit() error {
	if err := f.Sync(); err != nil {
		return f.explain(err)
	}
	if err := closeAndRename(f.File, f.path); err != nil {
		return f.explain(err)
	}
	return nil
}

// Discard leaves the path as it is.
func (f *File) Discard() {
	_ = f.Close() // both fail after Commit
	_ = os.Remove(f.Name())
}

// explain names the path, since the temporary file means nothing to the user.
func (f *File) explain(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: f.path, Err: err}
}

// Sweep removes from a folder the temporary files of processes that were killed. Create does so too.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be removed does no harm
	for _, entry := range entries {
		if entry.Type().IsRegular() && isTemporary(entry.Name()) {
			removeUnlessHeld(filepath.Join(dir, entry.Name()))
		}
	}
}

func isTemporary(name string) bool {
	name, hasPrefix := strings.CutPrefix(name, temporaryPrefix)
	number, hasSuffix := strings.CutSuffix(name, temporarySuffix)
	return hasPrefix && hasSuffix && len(number) == 16 && strings.Trim(number, "0123456789abcdef") == ""
}
