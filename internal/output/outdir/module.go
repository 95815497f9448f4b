package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/netc/netc"
)

// findModule returns the go.mod that encloses dir, which need not exist yet, and the slash-separated path from there to dir.
func findModule(dir string) (goMod string, text []byte, within string, err error) {
	root, err := filepath.Abs(dir)
	for err == nil {
		goMod = filepath.Join(root, "go.mod")
		if text, err = os.ReadFile(goMod); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if filepath.Dir(root) == root {
			return "", nil, "", errors.New("the output folder is not in a Go module; run `go mod init NAME` first, or choose another with -o")
		}
		within = path.Join(filepath.Base(root), within)
		root = filepath.Dir(root)
		err = nil
	}
	return goMod, text, within, err
}

func importPath(dir string) (string, error) {
	goMod, text, within, err := findModule(dir)
	if err != nil {
		return "", err
	}
	if modfile.ModulePath(text) == "" {
		return "", fmt.Errorf("%s has no module line", goMod)
	}
	result := path.Join(modfile.ModulePath(text), within)
	return result, module.CheckImportPath(result)
}

// modFileName matches the files beside go.mod that -modfile can name without quotes.
var modFileName = regexp.MustCompile(`^[\w.-]+\.mod$`)

// Command returns the words that run netc in dir: as a tool of the enclosing module, or else as installed.
func Command(dir string) []string {
	goMod, _, within, err := findModule(dir)
	if err != nil {
		return []string{"netc"}
	}
	if listsTool(goMod) {
		return []string{"go", "tool", "netc"}
	}
	root := filepath.Dir(goMod)
	entries, _ := os.ReadDir(root) // if that fails, there is no tool to find
	for _, entry := range entries {
		if modFileName.MatchString(entry.Name()) && listsTool(filepath.Join(root, entry.Name())) {
			fromDir, _ := filepath.Rel(filepath.FromSlash(within), entry.Name()) // both lie below root
			flag := "-modfile=" + filepath.ToSlash(fromDir)
			if slices.ContainsFunc(entries, isVendor) {
				// go tool has no flag that keeps it from looking there for netc.
				return []string{"go", "run", "-mod=readonly", flag, commandPath}
			}
			return []string{"go", "tool", flag, "netc"}
		}
	}
	return []string{"netc"}
}

const commandPath = netc.Module + "/cmd/netc"

func isVendor(entry fs.DirEntry) bool { return entry.Name() == "vendor" && entry.IsDir() }

func listsTool(modFile string) bool {
	text, _ := os.ReadFile(modFile) // if that fails, it lists nothing
	file, err := modfile.Parse(modFile, text, nil)
	return err == nil && slices.ContainsFunc(file.Tool, func(t *modfile.Tool) bool { return t.Path == commandPath })
}

// Directive returns a Go file for dir that has go generate build the source beside it.
func Directive(dir, source string) ([]byte, error) {
	name, err := packageName(dir)
	return fmt.Appendf(nil, "package %s\n\n//go:generate %s build %s\n", name, strings.Join(Command(dir), " "), source), err
}
