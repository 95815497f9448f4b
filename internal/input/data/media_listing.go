package data

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// File is a picture or a sound.
type File struct {
	Path  string
	Class string // the folder at the top that it is in, or ""
}

// SortNames orders things by name as a file manager does, so that 2 comes before 10.
func SortNames[T any](things []T, name func(T) string) {
	order := collate.New(language.Und, collate.Numeric)
	slices.SortFunc(things, func(a, b T) int {
		if c := order.CompareString(name(a), name(b)); c != 0 {
			return c
		}
		return strings.Compare(name(a), name(b))
	})
}

// List finds the medium's files at any depth in a folder, in the order of their names. It follows links.
func (m *Medium) List(root string) ([]File, error) {
	w := walker{Medium: m}
	if err := w.walk(root, ""); err != nil {
		return nil, err
	}
	if len(w.files) == 0 {
		return nil, fmt.Errorf("the folder has no %ss", m.noun)
	}
	return w.files, nil
}

type walker struct {
	*Medium
	files     []File
	ancestors []fs.FileInfo
}

func (w *walker) walk(dir, class string) error {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(w.ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return err
	}
	w.ancestors = append(w.ancestors, info)
	defer func() { w.ancestors = w.ancestors[:len(w.ancestors)-1] }()
	entries, err := os.ReadDir(dir)
	SortNames(entries, fs.DirEntry.Name)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = w.visit(filepath.Join(dir, entries[i].Name()), entries[i], class)
	}
	return err
}

func (w *walker) visit(path string, entry fs.DirEntry, class string) error {
	name := entry.Name()
	kind := entry.Type()
	if strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "@eaDir" { // where systems keep thumbnails and metadata
		return nil
	}
	if kind == fs.ModeSymlink {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		kind = info.Mode().Type()
	}
	switch {
	case kind.IsDir() && class == "":
		return w.walk(path, name)
	case kind.IsDir():
		return w.walk(path, class)
	case kind.IsRegular() && (w.Names(name) || w.isBare(path)):
		w.files = append(w.files, File{path, class})
	}
	if err := w.checkFormat(path); err != nil {
		return fmt.Errorf("%w, or move it away", err)
	}
	return nil
}

// The names that data sets give to their parts, alone or as in seg_train.
var (
	trainingPart = regexp.MustCompile(`(?i)(^|[ _-])train(ing)?([ _-]?set)?\d*$`)
	otherPart    = regexp.MustCompile(`(?i)(^|[ _-])(test(ing)?|val(id(ation)?)?)([ _-]?set)?\d*$`)
)

// IsTrainingPart reports whether a folder is named as data sets name the one that holds their training files.
func IsTrainingPart(folder string) bool { return trainingPart.MatchString(filepath.Base(folder)) }

// CheckClasses returns an error unless the folders at the top stand for the classes of all files.
func CheckClasses(files []File) error {
	hasParts := slices.ContainsFunc(files, func(p File) bool { return otherPart.MatchString(p.Class) })
	for _, p := range files {
		if p.Class == "" {
			return fmt.Errorf("%s has no class; put the files of each class in a folder named after it", Plain(p.Path))
		}
		if hasParts && IsTrainingPart(p.Class) && filepath.Base(filepath.Dir(p.Path)) != p.Class {
			return fmt.Errorf("%s is a part of a data set, not a class; give the folder of one part", Quote(p.Class))
		}
	}
	return nil
}
