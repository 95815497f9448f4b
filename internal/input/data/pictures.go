package data

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/netc/netc/images"
)

// Picture is an image file.
type Picture struct {
	Path  string
	Class string // the folder at the top that it is in, or ""
}

// The extensions of the images that are read, and of those that would be missed if they were passed over in silence.
var (
	imageExtensions   = []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff"}
	foreignExtensions = []string{".avif", ".heic", ".heif", ".jxl", ".pgm", ".ppm", ".webp"}
)

// IsImageName reports whether a file is named like an image that can be read.
func IsImageName(path string) bool { return slices.Contains(imageExtensions, extension(path)) }

// isBareImage recognises an image that was saved without an extension, as downloads often are.
func isBareImage(path string) bool {
	if filepath.Ext(path) != "" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headSize)) // what cannot be read is no image
	return images.Recognises(head)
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

// ListPictures finds the images at any depth in a folder, in the order of their names. It follows links.
func ListPictures(root string) ([]Picture, error) {
	var w walker
	if err := w.walk(root, ""); err != nil {
		return nil, err
	}
	if len(w.pictures) == 0 {
		return nil, errors.New("the folder has no images")
	}
	return w.pictures, nil
}

type walker struct {
	pictures  []Picture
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
	name, kind := entry.Name(), entry.Type()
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
	case kind.IsRegular() && (IsImageName(name) || isBareImage(path)):
		w.pictures = append(w.pictures, Picture{path, class})
	case slices.Contains(foreignExtensions, extension(name)):
		return fmt.Errorf("%s is in a format that netc does not read; convert it to PNG or JPEG, or move it away", Plain(path))
	}
	return nil
}

// The names that data sets give to their parts, alone or as in seg_train.
var (
	trainingPart = regexp.MustCompile(`(?i)(^|[ _-])train(ing)?([ _-]?set)?\d*$`)
	otherPart    = regexp.MustCompile(`(?i)(^|[ _-])(test(ing)?|val(id(ation)?)?)([ _-]?set)?\d*$`)
)

// IsTrainingPart reports whether a folder is named as data sets name the one that holds their training images.
func IsTrainingPart(folder string) bool { return trainingPart.MatchString(filepath.Base(folder)) }

// CheckClasses returns an error unless the folders at the top stand for the classes of all pictures.
func CheckClasses(pictures []Picture) error {
	hasParts := slices.ContainsFunc(pictures, func(p Picture) bool { return otherPart.MatchString(p.Class) })
	for _, p := range pictures {
		if p.Class == "" {
			return fmt.Errorf("%s has no class; put the images of each class in a folder named after it", Plain(p.Path))
		}
		if hasParts && IsTrainingPart(p.Class) && filepath.Base(filepath.Dir(p.Path)) != p.Class {
			return fmt.Errorf("%s is a part of a data set, not a class; give the folder of one part", Quote(p.Class))
		}
	}
	return nil
}
