package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/netc/netc/ir"
)

// tensor is an entry of a file. Only those that the net uses are opened, so the others may hold anything.
type tensor struct {
	name string // "" in a format that holds one tensor
	open func() (*array, error)
}

// tensorRows reads each variable from an array of its own.
type tensorRows []*arrayRows

// openTensors finds each variable's tensor.
func openTensors(tensors []tensor, source Source, variables []*ir.Variable) (rowReader, error) {
	if len(tensors) == 1 && tensors[0].name == "" && len(variables) > 1 {
		return nil, fmt.Errorf("the file holds one tensor; give NAME=FILE for each of %s", variableNames(variables))
	}
	all := make(tensorRows, len(variables))
	for i, v := range variables {
		t, err := findTensor(tensors, source, v)
		if err != nil {
			return nil, err
		}
		a, err := t.open()
		if err == nil {
			all[i], err = newArrayRows(a, v)
		}
		if err != nil {
			return nil, err
		}
		if rows, first := a.shape[0], all[0].shape[0]; rows != first {
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", v.Name, rows, variables[0].Name, first)
		}
	}
	return all, nil
}

// findTensor goes by name, as for a table's columns. A file that is bound to a variable may call its only tensor anything.
func findTensor(tensors []tensor, source Source, v *ir.Variable) (tensor, error) {
	wanted := []string{v.Name, cmp.Or(v.Column, v.Name)}
	if source.Tensor != "" {
		wanted = []string{source.Tensor}
	} else if len(tensors) == 1 && (source.Variable != nil || tensors[0].name == "") {
		return tensors[0], nil
	}
	names := make([]string, len(tensors))
	for i, t := range tensors {
		names[i] = t.name
	}
	for _, isNamed := range namings {
		for _, name := range wanted {
			matches := slices.DeleteFunc(slices.Clone(tensors), func(t tensor) bool { return !isNamed(t.name, name) })
			if len(matches) == 1 {
				return matches[0], nil
			}
		}
	}
	return tensor{}, fmt.Errorf("no tensor is named %s; the file has [%s]; choose one as %s=FILE:TENSOR", Plain(wanted[0]), Quote(names...), v.Name)
}

// namings are the ways in which a key may be the wanted name, from the strictest. The last ones pass over an archive's folders.
var namings = []func(key, name string) bool{
	func(key, name string) bool { return key == name },
	func(key, name string) bool { return Simplify(key) == Simplify(name) },
	func(key, name string) bool { return path.Base(key) == name },
	func(key, name string) bool { return Simplify(path.Base(key)) == Simplify(name) },
}

func (all tensorRows) addRow(to []*Column) (err error) {
	for i, rows := range all {
		if err = rows.addRow(to[i]); err != nil && !errors.Is(err, io.EOF) {
			break
		}
	}
	return err
}
