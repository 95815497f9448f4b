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
	dir          string
	hasDirective bool // which is left over when the user removes a net to start again
}

// NewFolder makes sure, before the data are read, that no file is in the way.
func NewFolder(dir string) (Folder, error) {
	directive, _ := os.ReadFile(filepath.Join(dir, directiveName)) // there may be none
	f := Folder{dir, bytes.Contains(directive, []byte("netc build "+sourceName))}
	if err := f.checkRoom(sourceName); err != nil || f.hasDirective {
		return f, err
	}
	return f, f.checkRoom(directiveName)
}

func (f Folder) checkRoom(name string) error {
	if _, err := os.Lstat(filepath.Join(f.dir, name)); err == nil {
		return fmt.Errorf("%s exists already; remove it, or choose another folder with -o", filepath.Join(f.dir, name))
	}
	return nil
}

// Write creates the source, a Go file that builds it, and what else the net needs. It returns their paths, in that order.
func (f Folder) Write(net *Net) (paths []string, err error) {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return nil, err
	}
	files := []File{{sourceName, net.Source}}
	if !f.hasDirective {
		directive, err := outdir.Directive(f.dir, sourceName)
		if err != nil {
			return nil, err
		}
		files = append(files, File{directiveName, directive})
	}
	files = append(files, net.Beside...)
	if net.Start != nil {
		files = append(files, *net.Start)
	}
	for _, file := range files {
		if err := f.checkRoom(file.Name); err != nil {
			return nil, err
		}
	}
	if paths, err = createFiles(f.dir, files); err != nil {
		return nil, err
	}
	return paths, f.ignoreBackups()
}

func createFiles(dir string, files []File) (paths []string, err error) {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if err := createFile(path, file.Content); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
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
