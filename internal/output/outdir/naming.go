package outdir

import (
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"
)

// packageName returns the name of the user's own package in dir or, without one, a name made from the folder's.
func packageName(dir string) (string, error) {
	context := build.Default
	context.ReadDir = handwrittenGoFiles
	context.CgoEnabled = true // so that files that use cgo are seen
	// Syntax errors are the Go compiler's to report; the package clause is read despite them.
	found, err := context.ImportDir(dir, 0)
	if _, mixed := errors.AsType[*build.MultiplePackageError](err); mixed {
		return "", err
	}
	if len(found.CgoFiles) > 0 {
		return "", fmt.Errorf("%s uses cgo, and Go allows no assembly in such a package; choose another folder with -o",
			filepath.Join(dir, found.CgoFiles[0]))
	}
	if found.Name != "" {
		return found.Name, nil
	}
	absolute, err := filepath.Abs(dir)
	return identifier(filepath.Base(absolute)), err
}

func handwrittenGoFiles(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && path.Ext(entry.Name()) == ".go" && !isGenerated(filepath.Join(dir, entry.Name())) {
			files = append(files, info)
		}
	}
	return files, err
}

// identifier turns a folder's name into a package name that can be imported.
func identifier(folder string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, folder)
	if !token.IsIdentifier(name) || name == "init" {
		return "net" + name
	}
	return name
}
