package data

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/netc/netc/ir"
)

// Picture is an image file.
type Picture struct {
	Path  string
	Class string // the folder at the top that it is in, or ""
}

// The extensions of the images that are read, and of those that would be missed if they were passed over in silence.
var (
	imageExtensions   = []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif"}
	foreignExtensions = []string{".avif", ".bmp", ".gif", ".heic", ".heif", ".jxl", ".pgm", ".ppm", ".tif", ".tiff", ".webp"}
)

// IsImageName reports whether a file is named like a PNG or a JPEG.
func IsImageName(path string) bool { return hasExtension(path, imageExtensions) }

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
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
		return nil, errors.New("the folder has no PNG or JPEG files")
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
	case kind.IsRegular() && IsImageName(name):
		w.pictures = append(w.pictures, Picture{path, class})
	case hasExtension(name, foreignExtensions):
		return fmt.Errorf("%s is neither PNG nor JPEG; convert it, or move it away", Plain(path))
	}
	return nil
}

// folder reads an image input from each picture, and a class from the name of its folder.
type folder struct {
	pictures []Picture
	classes  []float32 // of each picture, if a variable takes them
	done     int
}

func openFolder(root string, variables []*ir.Variable) (rowReader, error) {
	pictures, err := ListPictures(root)
	if err != nil {
		return nil, err
	}
	return newFolder(pictures, variables)
}

func newFolder(pictures []Picture, variables []*ir.Variable) (rowReader, error) {
	f, others := &folder{pictures: pictures}, slices.DeleteFunc(slices.Clone(variables), isImage)
	switch images := len(variables) - len(others); {
	case images == 0 && variables[0].Role == ir.Input:
		return nil, fmt.Errorf("%s is not declared as an image; write it like `input %s [3, 64, 64] image`", variables[0].Name, variables[0].Name)
	case images > 1 || len(others) > 1 || len(others) == 1 && (others[0].Classes == 0 || len(others[0].Shape.Example()) > 0):
		return nil, fmt.Errorf("images in folders supply one image and one class, but the net needs %s; "+
			"give a table that names each image's file", variableNames(variables))
	case len(others) == 1:
		return f, f.label(others[0])
	}
	return f, nil
}

func (f *folder) label(v *ir.Variable) error {
	named, allowed := newClasses(v), rangeOf(v)
	for _, picture := range f.pictures {
		if picture.Class == "" {
			return fmt.Errorf("%s has no %s; put the images of each class in a folder named after it", Plain(picture.Path), v.Name)
		}
		n, isNumber := ParseNumber(picture.Class)
		class, err := float32(n.Value), error(nil)
		if named != nil {
			class, err = named.find(picture.Class)
		} else if !isNumber || !allowed.holds(class) {
			err = fmt.Errorf("%s %s; name the classes, as in class(\"cat\", \"dog\")", Quote(picture.Class), allowed.complaint())
		}
		if err != nil {
			return fmt.Errorf("the folder %w", err)
		}
		f.classes = append(f.classes, class)
	}
	return nil
}

func (f *folder) paths() []string {
	paths := make([]string, len(f.pictures))
	for i, picture := range f.pictures {
		paths[i] = picture.Path
	}
	return paths
}

func (f *folder) addRow(to []*Column) error {
	if f.done == len(f.pictures) {
		return io.EOF
	}
	for _, column := range to {
		if isImage(column.Variable) {
			column.addImage(f.pictures[f.done].Path)
		} else {
			column.Values = append(column.Values, f.classes[f.done])
		}
	}
	f.done++
	return nil
}
