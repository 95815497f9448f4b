package starter

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/netc/netc/internal/output/outdir"
)

// The files of a first net.
const sourceName, directiveName = "model.net", "generate.go"

// Folder is a place that has room for a first net.
type Folder struct {
	dir   string
	names []string // of the files that it lacks
}

// NewFolder makes sure, before the data are read, that no file is in the way.
func NewFolder(dir string) (Folder, error) {
	f := Folder{dir, []string{sourceName, directiveName}}
	// A directive is left over when the user removes a net to start again.
	if text, _ := os.ReadFile(filepath.Join(dir, directiveName)); bytes.Contains(text, []byte("netc build "+sourceName)) {
		f.names = []string{sourceName}
	}
	for _, name := range f.names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return f, fmt.Errorf("%s exists already; remove it, or choose another folder with -o", filepath.Join(dir, name))
		}
	}
	return f, nil
}

// Write creates the source, and a Go file that builds it. It returns their paths, in that order.
func (f Folder) Write(source []byte) (paths []string, err error) {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return nil, err
	}
	directive, err := outdir.Directive(f.dir, sourceName)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{sourceName: source, directiveName: directive}
	for _, name := range f.names {
		path := filepath.Join(f.dir, name)
		if err := createFile(path, contents[name]); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, f.ignoreBackups()
}

// ignoreBackups adds what training leaves beside the weights to the folder's .gitignore.
func (f Folder) ignoreBackups() error {
	const backups, checkpoints = "*.safetensors.~*~", "*.safetensors.checkpoint*"
	path := filepath.Join(f.dir, ".gitignore")
	text, _ := os.ReadFile(path) // there may be none yet
	if bytes.Contains(text, []byte(backups)) {
		return nil
	}
	lines := "# Earlier weights and unfinished runs of netc train.\n" + backups + "\n" + checkpoints + "\n"
	if len(text) > 0 {
		lines = "\n" + lines
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines)
	return errors.Join(err, file.Close())
}

// createFile fails if the file exists, and leaves none if it cannot write it all.
func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
