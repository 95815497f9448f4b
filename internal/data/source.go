package data

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/netc/netc/images"
	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Source is a data file, or a folder of images.
type Source struct {
	Path     string
	Variable *ir.Variable // the one input or target that the file holds; nil for all that have no file of their own
	Adapt    Adapter      // if not nil, for a safetensors or NPZ file whose names and shapes are not the net's
}

// Adapter renames and rearranges all the tensors of a file.
type Adapter func([]safetensors.Tensor) ([]safetensors.Tensor, error)

// ParseSources reads arguments of the forms FILE and NAME=FILE, where NAME is one of variables.
func ParseSources(arguments []string, variables []*ir.Variable) ([]Source, error) {
	var sources []Source
	for _, argument := range arguments {
		source := Source{Path: argument}
		if name, path, found := strings.Cut(argument, "="); found {
			if i := slices.IndexFunc(variables, func(v *ir.Variable) bool { return v.Name == name }); i >= 0 {
				source = Source{Path: path, Variable: variables[i]}
			} else if _, err := os.Stat(argument); err != nil {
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

func (r *Reader) openSource(source Source, variables []*ir.Variable) (rowReader, error) {
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	r.files = append(r.files, file)
	rows, err := source.open(file, variables)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Path, err)
	}
	if f, ok := rows.(*folder); ok && r.Images == nil {
		r.Images = f.paths()
	}
	return rows, nil
}

func (s Source) open(file *os.File, variables []*ir.Variable) (rowReader, error) {
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return openFolder(s.Path, variables)
	}
	c, err := openContent(file)
	if err != nil {
		return nil, err
	}
	return s.decode(c, variables)
}

func (s Source) decode(c *content, variables []*ir.Variable) (rowReader, error) {
	var tensors []tensor
	var err error
	switch c.format(s.Path) {
	case tableFormat:
		return openTable(c, s, variables)
	case imageFormat:
		return newFolder([]Picture{{Path: s.Path}}, variables)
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
	return openTensors(tensors, variables, s.Variable != nil)
}

const bufferSize = 1 << 18

// content is the bytes of a file, unpacked if they were gzipped.
type content struct {
	*bufio.Reader
	head []byte
	file *os.File // that holds just these bytes, or nil
}

func openContent(r io.Reader) (*content, error) {
	c := &content{Reader: bufio.NewReaderSize(r, bufferSize)}
	c.file, _ = r.(*os.File)
	head, err := c.Peek(32)
	switch c.head = bytes.Clone(head); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case c.startsWith("version https://git-lfs."):
		return nil, errors.New("the file is a Git LFS pointer, not the file it stands for; run `git lfs pull`")
	case c.startsWith("\x1f\x8b\x08"):
		unzipped, err := gzip.NewReader(c)
		if err != nil {
			return nil, err
		}
		return openContent(unzipped)
	}
	return c, nil
}

func (c *content) startsWith(signature string) bool {
	return bytes.HasPrefix(c.head, []byte(signature))
}

// whole gives access in any order. Unless the content is a plain file, that takes it into memory.
func (c *content) whole() (*io.SectionReader, error) {
	if info, err := c.file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(c.file, 0, info.Size()), nil
	}
	all, err := io.ReadAll(c)
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

type format uint8

const (
	tableFormat format = iota
	imageFormat
	safetensorsFormat
	npyFormat
	npzFormat
	idxFormat
)

func (c *content) format(path string) format {
	switch {
	case isSafetensors(c.head) || filepath.Ext(path) == ".safetensors":
		return safetensorsFormat
	case isIDX(c.head):
		return idxFormat
	case c.startsWith(npySignature):
		return npyFormat
	case c.startsWith("PK\x03\x04"):
		return npzFormat
	case images.Recognises(c.head):
		return imageFormat
	}
	return tableFormat
}

func variableNames(variables []*ir.Variable) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.Name
	}
	return abridge(names)
}
