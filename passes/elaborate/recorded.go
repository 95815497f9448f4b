package elaborate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/ir"
)

// This file makes what a weights file records of the user's source. It is text, since the graph differs from one
// release to the next: to compare two sources, one release elaborates both.

// Recorded elaborates the Text of a model's Training as if its net were at path. It reads no file.
func Recorded(path, text string) (*ir.Model, error) {
	archive := txtar.Parse([]byte(text))
	e := newElaborator()
	e.readImport = func(imported string) ([]byte, error) {
		for _, file := range archive.Files {
			if canonical(filepath.Join(filepath.Dir(path), filepath.FromSlash(file.Name))) == canonical(imported) {
				return file.Data, nil
			}
		}
		return nil, fs.ErrNotExist
	}
	e.readTokenizer = func(path string, _ bool) (outline *ir.Tokenizer, err error) {
		recorded, err := e.readImport(path)
		if err == nil {
			err = json.Unmarshal(recorded, &outline)
		}
		return outline, err
	}
	return e.source(path, archive.Comment)
}

// text returns the net's file, and then each that it imports and the outline of each tokenizer, under its path from there.
func (e *elaborator) text(main *module) string {
	files := map[string][]byte{}
	for path, m := range e.modules {
		if m != main {
			files[path] = compact(m.file)
		}
	}
	for key, t := range e.tokenizers {
		files[key.path], _ = json.Marshal(t) // strings and numbers never fail
	}
	archive := txtar.Archive{Comment: compact(main.file)}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if name, err := filepath.Rel(filepath.Dir(canonical(main.file.Path)), path); err == nil {
			archive.Files = append(archive.Files, txtar.File{Name: filepath.ToSlash(name), Data: files[path]})
		}
	}
	return string(txtar.Format(&archive))
}

// compact returns a file without its comments, its indentation and its blank lines.
func compact(file *dsl.File) (code []byte) {
	for line := range strings.Lines(withoutComments(file)) {
		line = strings.TrimSpace(line)
		if line != "" {
			code = append(append(code, line...), '\n')
		}
	}
	return code
}

func withoutComments(file *dsl.File) string {
	var code strings.Builder
	from := 0
	for _, comment := range file.Comments {
		code.WriteString(file.Text[from:comment.Pos.Offset])
		from = int(comment.Pos.Offset) + len(comment.Text)
	}
	return code.String() + file.Text[from:]
}

// fingerprint hashes the user's files, less their comments and spaces. Users' weights hold it, so it can never change.
func (e *elaborator) fingerprint() string {
	var texts []string
	for _, m := range e.modules {
		texts = append(texts, strings.Join(strings.Fields(withoutComments(m.file)), ""))
	}
	slices.Sort(texts)
	sum := sha256.Sum256([]byte(strings.Join(texts, " ")))
	return hex.EncodeToString(sum[:8])
}
