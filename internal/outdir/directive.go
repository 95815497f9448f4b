package outdir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/netc/netc"
)

// Directive returns a Go file for dir that has go generate build the source beside it.
func Directive(dir, source string) ([]byte, error) {
	name, err := packageName(dir)
	command := "go tool netc"
	if lacksTool(dir) {
		command = "netc"
	}
	return fmt.Appendf(nil, "package %s\n\n//go:generate %s build %s\n", name, command, source), err
}

// lacksTool reports whether dir is in a module that does not list netc among its tools.
func lacksTool(dir string) bool {
	for dir, err := filepath.Abs(dir); err == nil; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			file, err := modfile.Parse("go.mod", text, nil)
			return err == nil && !slices.ContainsFunc(file.Tool, func(t *modfile.Tool) bool { return t.Path == netc.Module+"/cmd/netc" })
		}
		if filepath.Dir(dir) == dir {
			break
		}
	}
	return false
}
