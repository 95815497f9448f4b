package data

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// isSafetensors recognises a header's length, which is under 4 GB, and its opening brace.
func isSafetensors(head []byte) bool {
	return len(head) > 8 && bytes.Equal(head[4:9], []byte("\x00\x00\x00\x00{"))
}

// readSafetensors finds each variable's tensor by name. A file bound to one variable may call its only tensor anything.
func readSafetensors(r io.Reader, variables []*ir.Variable, bound bool) (Set, error) {
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Parse(content)
	if err != nil {
		return nil, err
	}
	set := make(Set, len(variables))
	for i, v := range variables {
		found := slices.IndexFunc(file.Tensors, func(t safetensors.Tensor) bool {
			return t.Name == v.Name || bound && len(file.Tensors) == 1
		})
		if found < 0 {
			return nil, fmt.Errorf("no tensor is named %s; the file has [%s]", v.Name, tensorNames(file.Tensors))
		}
		if set[i], err = tensorColumn(file.Tensors[found], v); err != nil {
			return nil, err
		}
		if set[i].Rows() != set.Rows() {
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", v.Name, set[i].Rows(), variables[0].Name, set.Rows())
		}
	}
	return set, nil
}

func tensorNames(tensors []safetensors.Tensor) string {
	names := make([]string, len(tensors))
	for i, t := range tensors {
		names[i] = strconv.Quote(t.Name)
	}
	return abridge(names)
}

// idxTypes maps the third byte of an IDX file to the type of its elements.
var idxTypes = map[byte]safetensors.DType{
	0x08: safetensors.U8, 0x09: safetensors.I8, 0x0b: safetensors.I16,
	0x0c: safetensors.I32, 0x0d: safetensors.F32, 0x0e: safetensors.F64,
}

func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != ""
}

// readIDX reads MNIST's format: two zero bytes, the type, the rank, each size, and the elements, all big-endian.
func readIDX(r io.Reader, variables []*ir.Variable) (Set, error) {
	if len(variables) > 1 {
		return nil, fmt.Errorf("an IDX file holds one tensor; give NAME=FILE for each of %s", variableNames(variables))
	}
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	t := safetensors.Tensor{DType: idxTypes[content[2]], Shape: make([]int, content[3])}
	headerSize, elementSize := 4+4*len(t.Shape), t.DType.Size()
	if len(content) < headerSize {
		return nil, errors.New("the file is truncated: it ends inside its header")
	}
	for axis := range t.Shape {
		t.Shape[axis] = int(binary.BigEndian.Uint32(content[4+4*axis:]))
	}
	t.Name, t.Data = variables[0].Name, content[headerSize:]
	if err := t.Check(); err != nil {
		return nil, fmt.Errorf("the file is truncated or corrupt: %w", err)
	}
	if elementSize > 1 {
		for element := range slices.Chunk(t.Data, elementSize) {
			slices.Reverse(element)
		}
	}
	column, err := tensorColumn(t, variables[0])
	return Set{column}, err
}

// tensorColumn converts a tensor that leads with the batch.
func tensorColumn(t safetensors.Tensor, v *ir.Variable) (Column, error) {
	shape, fits := rowShape(t.Shape, v.Shape.Example())
	if !fits {
		return Column{}, fmt.Errorf("the file has the shape %s, but %s needs %s", safetensors.FormatShape(t.Shape), v.Name, spell(v))
	}
	column := Column{Variable: v, Values: make([]float32, 0, len(t.Data)/t.DType.Size())}
	for range t.Shape[0] {
		column.AddRow(shape)
	}
	t.Floats(column.Values)
	if i, reason := firstMisfit(v, column.Values); i >= 0 {
		width := len(column.Row(0))
		return Column{}, fmt.Errorf("row %d, %s: %v %s", i/width+1, elementName(v, i%width), t.At(i), reason)
	}
	return column, nil
}

// rowShape returns the shape that each row of a tensor has in the net.
func rowShape(tensor []int, wanted ir.Shape) (shape []int, fits bool) {
	switch {
	case len(tensor) == 0:
		return nil, false
	case wanted.Varies():
		return settle(wanted, tensor[1:])
	}
	return wanted.Sizes(), sameOrder(ir.Dims(tensor[1:]...), wanted)
}

// sameOrder reports whether the elements of one shape can only be read as the other in the order they have.
// [28, 28] fills [784] and [1, 28, 28], but [32, 32, 3] does not fill [3, 32, 32].
func sameOrder(a, b ir.Shape) bool {
	a, b = slices.DeleteFunc(slices.Clone(a), ir.Dim.IsUnit), slices.DeleteFunc(slices.Clone(b), ir.Dim.IsUnit)
	return a.Equal(b) || a.Len() == b.Len() && min(len(a), len(b)) == 1
}
