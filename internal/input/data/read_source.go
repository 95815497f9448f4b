package data

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
)

// Source is a data file, or a folder of images or sounds.
type Source struct {
	Path     string
	Variable *ir.Variable // the one input or target that the file holds; nil for all that have no file of their own
	Tensor   string       // the one in the file that is that variable, or "" to go by names
	Adapt    Adapter      // if not nil, for a safetensors or NPZ file whose names and shapes are not the net's
}

// ParseSources reads arguments of the forms FILE, NAME=FILE and NAME=FILE:TENSOR, where NAME is one of variables.
func ParseSources(arguments []string, variables []*ir.Variable) ([]Source, error) {
	var sources []Source
	for _, argument := range arguments {
		source := Source{Path: argument}
		if name, path, found := strings.Cut(argument, "="); found {
			if i := slices.IndexFunc(variables, func(v *ir.Variable) bool { return v.Name == name }); i >= 0 {
				source.Variable = variables[i]
				source.Path, source.Tensor = cutTensor(path)
			} else if !exists(argument) {
				return nil, fmt.Errorf("%s: the net has no input or target %q; it has %s", argument, name, variableNames(variables))
			}
		}
		if i := slices.IndexFunc(sources, func(s Source) bool { return s.Variable == source.Variable }); i >= 0 {
			return nil, fmt.Errorf("%s and %s would supply the same values; give one file for all, "+
				"or NAME=FILE once for each of %s", arguments[i], argument, variableNames(variables))
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// cutTensor splits FILE:TENSOR. A path may have colons of its own.
func cutTensor(argument string) (path, tensor string) {
	if at := strings.LastIndexByte(argument, ':'); at > 1 && !exists(argument) && exists(argument[:at]) {
		return argument[:at], argument[at+1:]
	}
	return argument, ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *Reader) openSource(source Source, variables []*ir.Variable) (rowReader, error) {
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	r.files = append(r.files, file)
	rows, err := source.open(file, variables, r.need)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Path, err)
	}
	if f, ok := rows.(*folder); ok && r.Images == nil {
		r.Images = f.paths()
	}
	return rows, nil
}

func (s Source) open(file *os.File, variables []*ir.Variable, need Need) (rowReader, error) {
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return openFolder(s.Path, variables, need)
	}
	c, err := openContent(file)
	if err != nil {
		return nil, err
	}
	return s.decode(c, variables, need)
}

func (s Source) decode(c *content, variables []*ir.Variable, need Need) (rowReader, error) {
	var tensors []tensor
	var err error
	format := c.format(s.Path)
	if s.Tensor != "" {
		if format != safetensorsFormat && format != npzFormat {
			return nil, fmt.Errorf("only NPZ and safetensors files have named tensors such as %s", Quote(s.Tensor))
		}
		s.Adapt = nil // which goes by the names in the file
	}
	switch format {
	case tableFormat, parquetFormat:
		if err := cmp.Or(Images.checkFormat(s.Path), Sounds.checkFormat(s.Path)); err != nil {
			return nil, err
		}
		switch {
		case need.isOverText && format == tableFormat && !isNamedAsTable(s.Path):
			return openPieces(c, variables)
		case need.HasWindows():
			return openWindows(c, s, variables, need)
		}
		return openTable(c, s, variables, need)
	case imageFormat:
		return newFolder(Images, []File{{Path: s.Path}}, variables)
	case soundFormat:
		return newFolder(Sounds, []File{{Path: s.Path}}, variables)
	case safetensorsFormat:
		tensors, err = listSafetensors(c, s.Adapt)
	case npzFormat:
		if tensors, err = listNPZ(c); err == nil && s.Adapt != nil {
			tensors, err = adaptArrays(tensors, s.Adapt)
		}
	case npyFormat:
		tensors = []tensor{{open: func() (*array, error) { return openNPY(c) }}}
	case idxFormat:
		tensors = []tensor{{open: func() (*array, error) { return openIDX(c) }}}
	}
	if err != nil {
		return nil, err
	}
	return openTensors(tensors, s, variables)
}
