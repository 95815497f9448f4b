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

	"github.com/netc/netc/ir"
)

// Source is a data file.
type Source struct {
	Path     string
	Variable *ir.Variable // the one input or target that the file holds; nil for all that have no file of their own
}

// ParseSources reads arguments of the forms FILE and NAME=FILE, where NAME is one of variables.
func ParseSources(arguments []string, variables []*ir.Variable) ([]Source, error) {
	var sources []Source
	for _, argument := range arguments {
		source := Source{Path: argument}
		if name, path, found := strings.Cut(argument, "="); found {
			if i := slices.IndexFunc(variables, func(v *ir.Variable) bool { return v.Name == name }); i >= 0 {
				source = Source{path, variables[i]}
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

// Read returns a column for each variable, in their order. Each file's format is told from its content.
func Read(sources []Source, variables []*ir.Variable) (Set, error) {
	unbound := slices.DeleteFunc(slices.Clone(variables), func(v *ir.Variable) bool {
		return slices.ContainsFunc(sources, func(s Source) bool { return s.Variable == v })
	})
	var set Set
	var firstPath string
	for _, source := range sources {
		var wanted []*ir.Variable
		if source.Variable == nil {
			wanted, unbound = unbound, nil
		} else if slices.Contains(variables, source.Variable) {
			wanted = []*ir.Variable{source.Variable}
		}
		if len(wanted) == 0 {
			continue
		}
		part, err := readFile(source, wanted)
		switch {
		case err != nil:
			return nil, err
		case set == nil:
			firstPath = source.Path
		case part.Rows() != set.Rows():
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", source.Path, part.Rows(), firstPath, set.Rows())
		}
		set = append(set, part...)
	}
	if len(unbound) > 0 {
		return nil, fmt.Errorf("no file supplies %s; add one as %s=FILE", variableNames(unbound), unbound[0].Name)
	}
	slices.SortFunc(set, func(a, b Column) int {
		return slices.Index(variables, a.Variable) - slices.Index(variables, b.Variable)
	})
	return set, nil
}

func readFile(source Source, variables []*ir.Variable) (Set, error) {
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	set, err := decode(file, source, variables)
	if err == nil && set.Rows() == 0 {
		err = errors.New("the file has no rows")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Path, err)
	}
	return set, nil
}

const bufferSize = 1 << 20

func decode(file io.Reader, source Source, variables []*ir.Variable) (Set, error) {
	r := bufio.NewReaderSize(file, bufferSize)
	head, err := r.Peek(16)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		return decode(unzipped, source, variables)
	case isSafetensors(head) || filepath.Ext(source.Path) == ".safetensors":
		return readSafetensors(r, variables, source.Variable != nil)
	case isIDX(head):
		return readIDX(r, variables)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return nil, errors.New("the file is a zip archive or a spreadsheet; unpack it, or save it as CSV")
	}
	return readTable(r, variables, source.Variable != nil)
}

func variableNames(variables []*ir.Variable) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.Name
	}
	return strings.Join(names, ", ")
}

// abridge lists a few of many names.
func abridge(names []string) string {
	const shown = 6
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-(shown-1))
}
