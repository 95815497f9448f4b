package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/codegen"
	"github.com/netc/netc/internal/input/weights"
	netcrt "github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/atomicfile"
)

// Changes is what it takes to bring a folder up to date. Its files are named by their paths on disk.
type Changes struct {
	Write  []codegen.File
	Remove []string

	dir     string
	emptied []string // are removed too, but do not make a package out of date
}

// Compare finds how dir differs from files. It fails if a file that netc did not generate is in the way.
func Compare(dir string, files []codegen.File) (*Changes, error) {
	earlier, err := generatedFiles(dir)
	if err != nil {
		return nil, err
	}
	return compare(dir, files, earlier)
}

// compare is given the paths of what netc wrote earlier, which is stale unless it is among the files.
func compare(dir string, files []codegen.File, stale []string) (*Changes, error) {
	changes := Changes{dir: dir}
	var obstacles []error
	for _, file := range files {
		name := filepath.Join(dir, filepath.FromSlash(file.Name))
		stale = slices.DeleteFunc(stale, func(other string) bool { return other == name })
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			isSame, err := hasContent(name, file.Data)
			if isSame {
				continue
			}
			if !isGenerated(name) {
				obstacles = append(obstacles, errors.Join(err,
					fmt.Errorf("%s is in the way and netc did not generate it; move it, or choose another folder with -o", name)))
			}
		}
		changes.Write = append(changes.Write, codegen.File{Name: name, Data: file.Data})
	}
	for _, name := range stale {
		changes.discard(name)
	}
	return &changes, errors.Join(obstacles...)
}

func hasContent(name string, content []byte) (bool, error) {
	if !isText(name) {
		return weights.HasContent(name, content)
	}
	existing, err := os.ReadFile(name)
	return err == nil && (bytes.Equal(existing, content) || bytes.Equal(unixLines(existing), content)), err
}

// Paths returns the files that would be written or removed.
func (c *Changes) Paths() []string {
	var paths []string
	for _, file := range c.Write {
		paths = append(paths, file.Name)
	}
	return append(paths, c.Remove...)
}

// Apply makes the changes. Each file is replaced atomically, so none is ever left without its header.
func (c *Changes) Apply() error {
	// A build that was killed may have been writing a file that is not wanted any more.
	atomicfile.Sweep(c.dir)
	atomicfile.Sweep(filepath.Join(c.dir, filepath.FromSlash(runtimeDir)))
	atomicfile.Sweep(filepath.Join(c.dir, imagesDir))
	for _, file := range c.Write {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			return err
		}
		var err error
		netcrt.Unchanging(file.Data).ReadThrough(func() { err = atomicfile.WriteFile(file.Name, file.Data) })
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(c.Remove, c.emptied) {
		if err := os.Remove(name); err != nil {
			return err
		}
		// Removing a folder fails unless it is empty, which ends the climb at the latest in the output folder.
		for dir := filepath.Dir(name); os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	return nil
}

// generatedFiles lists what netc has written into dir and into its private copies.
// Other subfolders may hold other models, so they are not searched.
func generatedFiles(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch onDisk := filepath.Join(dir, filepath.FromSlash(name)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("%s: %w", onDisk, err)
		case entry.IsDir() && name != "." && name != path.Dir(runtimeDir) && !inPrivateCopy(name):
			return fs.SkipDir
		case (path.Dir(name) == "." || inPrivateCopy(name)) && isGenerated(onDisk):
			names = append(names, onDisk)
		}
		return nil
	})
	return names, err
}

func inRuntime(name string) bool { return strings.HasPrefix(name+"/", runtimeDir+"/") }

func inPrivateCopy(name string) bool {
	return inRuntime(name) || strings.HasPrefix(name+"/", imagesDir+"/")
}

func isText(name string) bool {
	return slices.Contains([]string{".go", ".s", ".ptx"}, filepath.Ext(name))
}

// isGenerated reports whether netc wrote a file. When in doubt, the file is the user's.
func isGenerated(name string) bool {
	isCopy := copyPattern.MatchString(filepath.Base(name))
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || !isCopy && !isText(name) && filepath.Ext(name) != ".bin" {
		return false
	}
	if isCopy {
		var ownName string
		err := weights.Scan(name, func(content []byte) error {
			ownName = copyName(content)
			return nil
		})
		return err == nil && filepath.Base(name) == ownName
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 1024))
	return err == nil && hasHeader(head)
}

func hasHeader(content []byte) bool {
	line, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.HasPrefix(line, []byte("// Code generated by netc")) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("DO NOT EDIT."))
}
