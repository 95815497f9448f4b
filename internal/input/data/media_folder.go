package data

import (
	"fmt"
	"io"
	"slices"

	"github.com/netc/netc/ir"
)

// folder reads an image or audio input from each file, and a class from the name of its folder.
type folder struct {
	files   []File
	classes []float32   // of each file, if a variable takes them
	masks   *maskReader // if the files are masks
	done    int
}

// openFolder looks for the medium that the net takes. If it takes none, the folder's content shows what the user meant.
func openFolder(root string, variables []*ir.Variable, need Need) (rowReader, error) {
	if len(variables) == 1 && isMask(variables[0]) {
		files, err := Images.List(root)
		return &folder{files: files, masks: newMaskReader(variables[0], need.Variables)}, err
	}
	medium := Images
	if i := slices.IndexFunc(variables, (*ir.Variable).IsMedium); i >= 0 {
		medium = mediumOf(variables[i])
	} else if _, err := Sounds.List(root); err == nil {
		medium = Sounds
	}
	files, err := medium.List(root)
	if err != nil {
		return nil, err
	}
	return newFolder(medium, files, variables)
}

func newFolder(medium *Medium, files []File, variables []*ir.Variable) (rowReader, error) {
	f := &folder{files: files}
	others := slices.DeleteFunc(slices.Clone(variables), func(v *ir.Variable) bool { return mediumOf(v) == medium })
	switch takers := len(variables) - len(others); {
	case takers == 0 && variables[0].Role == ir.Input:
		return nil, &UndeclaredError{variables[0].Name, medium}
	case takers > 1 || len(others) > 1 || len(others) == 1 && (others[0].Classes == 0 || len(others[0].Shape.Example()) > 0):
		return nil, fmt.Errorf("%ss in folders supply one %[1]s and one class, but the net needs %s; "+
			"give a table that names each %[1]s's file, or a folder for each as NAME=FOLDER", medium.noun, variableNames(variables))
	case len(others) == 1:
		return f, f.label(others[0])
	}
	return f, nil
}

func (f *folder) label(v *ir.Variable) error {
	if err := CheckClasses(f.files); err != nil {
		return err
	}
	named := newClasses(v)
	allowed := rangeOf(v)
	for _, file := range f.files {
		n, isNumber := ParseNumber(file.Class)
		class := float32(n.Value)
		var err error
		if named != nil {
			class, err = named.find(file.Class)
		} else if !isNumber || !allowed.holds(class) {
			err = fmt.Errorf("%s %s; name the classes, as in class(\"cat\", \"dog\")", Quote(file.Class), allowed.complaint())
		}
		if err != nil {
			return fmt.Errorf("the folder %w", err)
		}
		f.classes = append(f.classes, class)
	}
	return nil
}

func (f *folder) paths() []string {
	paths := make([]string, len(f.files))
	for i, file := range f.files {
		paths[i] = file.Path
	}
	return paths
}

func (f *folder) addRow(to []*Column) error {
	if f.done == len(f.files) {
		return io.EOF
	}
	for _, column := range to {
		var err error
		switch path := f.files[f.done].Path; {
		case f.masks != nil:
			err = f.masks.read(column, path)
		case column.Variable.IsMedium():
			err = column.addFile(path)
		default:
			column.Values = append(column.Values, f.classes[f.done])
		}
		if err != nil {
			return err
		}
	}
	f.done++
	return nil
}
