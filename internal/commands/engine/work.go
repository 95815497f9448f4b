package engine

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/netc/netc/codegen"
)

// workName is the folder of the cache that holds the temporary files of all builds. Each build shares a lock on it,
// which the system takes back however the process ends. So whoever can have the lock alone may remove the folder.
const (
	workName     = "work"
	workLockName = "work.lock"
)

func workLock(cache string) *flock.Flock { return flock.New(filepath.Join(cache, workLockName)) }

// sweep removes what interrupted builds have left, unless a build is under way. Failing to does no harm.
func sweep(cache string) {
	lock := workLock(cache)
	if isAlone, _ := lock.TryLock(); isAlone {
		_ = os.RemoveAll(filepath.Join(cache, workName))
		_ = lock.Unlock()
	}
}

// workFolder is the temporary folder of one build.
type workFolder struct {
	cache, dir string
	lock       *flock.Flock
}

// newWorkFolder returns an empty folder, which the caller must remove.
func newWorkFolder(cache string) (workFolder, error) {
	w := workFolder{cache: cache, lock: workLock(cache)}
	_ = w.lock.RLock() // on a file system without locks, nobody can sweep either
	parent := filepath.Join(cache, workName)
	err := os.MkdirAll(parent, 0o700)
	if err == nil {
		w.dir, err = os.MkdirTemp(parent, "")
	}
	if err != nil {
		w.remove()
	}
	return w, err
}

func (w workFolder) remove() {
	_ = os.RemoveAll(w.dir)
	_ = w.lock.Unlock()
	sweep(w.cache)
}

// addFiles writes those files that a folder of the cache lacks. Each appears whole, since other commands may be reading there.
func (w workFolder) addFiles(dir string, files []codegen.File) error {
	draft := filepath.Join(w.dir, "draft")
	for _, file := range files {
		name := filepath.Join(dir, filepath.FromSlash(file.Name))
		if exists(name) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(draft, file.Data, 0o600)); err != nil {
			return err
		}
		if err := moveIntoPlace(draft, name); err != nil {
			return err
		}
	}
	return nil
}

// moveIntoPlace renames a file. Windows cannot replace one that another command has just made and is using, which is as good.
func moveIntoPlace(from, to string) error {
	if err := os.Rename(from, to); err != nil && !exists(to) {
		return err
	}
	return nil
}
