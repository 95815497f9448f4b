package data

import (
	"fmt"
	"io"
	"slices"

	"github.com/netc/netc/ir"
)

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
	switch photos := len(variables) - len(others); {
	case photos == 0 && variables[0].Role == ir.Input:
		return nil, fmt.Errorf("%s is not declared as an image; write it like `input %s [3, 64, 64] image`", variables[0].Name, variables[0].Name)
	case photos > 1 || len(others) > 1 || len(others) == 1 && (others[0].Classes == 0 || len(others[0].Shape.Example()) > 0):
		return nil, fmt.Errorf("images in folders supply one image and one class, but the net needs %s; "+
			"give a table that names each image's file", variableNames(variables))
	case len(others) == 1:
		return f, f.label(others[0])
	}
	return f, nil
}

func (f *folder) label(v *ir.Variable) error {
	if err := CheckClasses(f.pictures); err != nil {
		return err
	}
	named, allowed := newClasses(v), rangeOf(v)
	for _, picture := range f.pictures {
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
