//go:build linux || darwin || freebsd || netbsd || dragonfly

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// hold takes a lock that ends with the process. Where the file system has no locks, nothing is swept either.
func hold(file *os.File) {
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), syscall.EINTR) {
	}
}

func removeUnlessHeld(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}

// closeAndRename renames first, so that the file is held for as long as it has its temporary name.
func closeAndRename(file *os.File, path string) error {
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return file.Close()
}
