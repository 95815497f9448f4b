package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/codegen"
)

// MarkGenerated tells review tools which files of a folder are generated, in its .gitattributes. That file
// is the user's too, so netc only ever appends, and only lines whose patterns are not there yet.
func MarkGenerated(dir string, files []codegen.File) error {
	name := filepath.Join(dir, ".gitattributes")
	if info, err := os.Lstat(name); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o200 == 0) {
		return nil // Git follows no link here, and a file that is read-only is meant to stay as it is
	}
	existing, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	addition := missingAttributes(string(existing), files)
	if addition == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(addition)
	return errors.Join(err, file.Close())
}

// missingAttributes returns what to append to the text of a .gitattributes.
func missingAttributes(existing string, files []codegen.File) (addition string) {
	if strings.Contains(existing, "\x00") {
		return "" // it is UTF-16, which Git does not read and which more lines would garble
	}
	patterns := strings.Fields(strings.TrimPrefix(existing, "\uFEFF"))
	for _, file := range files {
		pattern := "/" + file.Name
		attributes := "linguist-generated"
		switch {
		case copyPattern.MatchString(file.Name):
			continue // its name changes with each training
		case inRuntime(file.Name):
			pattern = "/" + runtimeDir + "/**"
		case !isText(file.Name):
			attributes += " binary" // its first line is text, so Git might change line endings in it
		}
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
			addition += fmt.Sprintln(pattern, attributes)
		}
	}
	if addition != "" && existing != "" && !strings.HasSuffix(existing, "\n") {
		addition = "\n" + addition
	}
	if strings.Contains(existing, "\r\n") {
		return strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return addition
}
