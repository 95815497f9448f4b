package data

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/netc/netc/internal/spelling"
	"github.com/netc/netc/ir"
)

// This file matches the pictures that are targets with those that are inputs.

// splitFolder gives each variable the folder of its own name, if the one source is a folder that has them all.
func splitFolder(sources []Source, variables []*ir.Variable) []Source {
	if len(sources) != 1 || sources[0].Variable != nil {
		return sources
	}
	entries, _ := os.ReadDir(sources[0].Path) // none, if it is no folder
	var split []Source
	for _, v := range variables {
		name := Simplify(cmp.Or(v.Column, v.Name))
		i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return Simplify(e.Name()) == name || Simplify(e.Name()) == name+"s" })
		if i < 0 {
			return sources
		}
		split = append(split, Source{Path: filepath.Join(sources[0].Path, entries[i].Name()), Variable: v})
	}
	return split
}

// pairFolders puts the files of each target in the order of the first input's.
func (r *Reader) pairFolders() (err error) {
	var inputs []File
	for _, p := range r.parts {
		if f, ok := p.rowReader.(*folder); ok && inputs == nil && p.columns[0].Variable.Role == ir.Input {
			inputs = f.files
		}
	}
	for _, p := range r.parts {
		if f, ok := p.rowReader.(*folder); ok && inputs != nil && err == nil && isPictureTarget(p.columns[0].Variable) {
			f.files, err = PairFiles(inputs, f.files)
		}
	}
	return err
}

// PairFiles returns the target for each input. Their names match but for the extension, and for what all in a folder start or end with.
func PairFiles(inputs, targets []File) ([]File, error) {
	byName := map[string]File{}
	for i, name := range ownNames(targets) {
		if other, isTaken := byName[name]; isTaken {
			return nil, fmt.Errorf("%s and %s would go with the same picture; remove one", Plain(other.Path), Plain(targets[i].Path))
		}
		byName[name] = targets[i]
	}
	paired := make([]File, len(inputs))
	for i, name := range ownNames(inputs) {
		var found bool
		paired[i], found = byName[name]
		if !found {
			return nil, fmt.Errorf("%s has no picture of the same name in %s", Plain(inputs[i].Path), Plain(filepath.Dir(targets[0].Path)))
		}
	}
	return paired, nil
}

// ownNames returns the words of each path, less the extension and the words at either end that all share.
func ownNames(files []File) []string {
	words := make([][]string, len(files))
	for i, file := range files {
		words[i] = nameWord.FindAllString(strings.ToLower(spelling.OneForm(strings.TrimSuffix(file.Path, filepath.Ext(file.Path)))), -1)
	}
	for range 2 { // each end in turn
		shared := len(words[0])
		for _, own := range words {
			shared = min(shared, len(own))
			for !slices.Equal(own[:shared], words[0][:shared]) {
				shared--
			}
		}
		for i := range words {
			words[i] = words[i][shared:]
			slices.Reverse(words[i])
		}
	}
	names := make([]string, len(files))
	for i := range names {
		names[i] = strings.Join(words[i], " ")
	}
	return names
}

var nameWord = regexp.MustCompile(`\d+|[^\d _./\\-]+`)
