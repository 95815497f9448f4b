package data

import (
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/runtime/safetensors"
)

// Format writes a set. Read understands the result, unless it is a table of sequences.
type Format func(io.Writer, Set) error

// FormatFor returns the format that a file's extension stands for.
func FormatFor(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return WriteCSV, nil
	case ".tsv":
		return func(w io.Writer, set Set) error { return writeTable(w, set, '\t') }, nil
	case ".safetensors":
		return writeSafetensors, nil
	}
	return nil, fmt.Errorf("%s: the name must end in .csv, .tsv or .safetensors", path)
}

// WriteCSV writes a header and then a line for each row or, if there are sequences, for each position in each row.
func WriteCSV(w io.Writer, set Set) error { return writeTable(w, set, ',') }

func writeTable(w io.Writer, set Set, delimiter rune) error {
	sequence, err := commonSequence(set)
	if err != nil {
		return err
	}
	table := csv.NewWriter(w)
	table.Comma = delimiter
	var record []string
	if sequence != nil {
		record = []string{"row", "position"}
	}
	for _, column := range set {
		record = append(record, cellNames(column.Variable)...)
	}
	err = table.Write(record)
	for row := 0; row < set.Rows() && err == nil; row++ {
		if sequence == nil {
			err = table.Write(appendCells(record[:0], set, row, 0))
			continue
		}
		for position := 0; position < sequence.Shape(row)[0] && err == nil; position++ {
			record = append(record[:0], strconv.Itoa(row+1), strconv.Itoa(position))
			err = table.Write(appendCells(record, set, row, position))
		}
	}
	table.Flush()
	return table.Error()
}

// commonSequence returns a column whose first axis is the set's only run-time axis, or nil if it has none.
func commonSequence(set Set) (sequence *Column, err error) {
	const advice = "write them to a .safetensors file"
	for i, column := range set {
		switch v, shape := column.Variable, column.Variable.Shape.Example(); {
		case !shape.Varies():
		case shape[1:].Varies():
			return nil, fmt.Errorf("a table cannot hold the predictions, since %s has a run-time axis after its first; %s", v.Name, advice)
		case sequence != nil && sequence.Variable.Shape.Example()[0] != shape[0]:
			return nil, fmt.Errorf("a table cannot hold the predictions, since %s and %s differ in length; %s", sequence.Variable.Name, v.Name, advice)
		default:
			sequence = &set[i]
		}
	}
	return sequence, nil
}

// cellNames heads the cells that a variable has in one line.
func cellNames(v *ir.Variable) []string {
	inLine := *v
	if v.Shape.Varies() {
		inLine.Shape = v.Shape.Example()[1:]
	}
	names := make([]string, inLine.Shape.Example().Len())
	for i := range names {
		names[i] = elementName(&inLine, i)
	}
	return names
}

// appendCells takes one position of each sequence in a row, and the whole of each other value.
func appendCells(record []string, set Set, row, position int) []string {
	for _, column := range set {
		values, notation := column.Row(row), byte('g')
		if column.Variable.Shape.Varies() {
			width := len(values) / column.Shape(row)[0]
			values = values[position*width:][:width]
		}
		if column.Variable.Type != ir.Float {
			notation = 'f'
		}
		for _, value := range values {
			record = append(record, strconv.FormatFloat(float64(value), notation, -1, 32))
		}
	}
	return record
}

func writeSafetensors(w io.Writer, set Set) error {
	var file safetensors.File
	for _, column := range set {
		v, shape := column.Variable, column.Shape(0)
		if row := column.firstOddRow(); row >= 0 {
			return fmt.Errorf("one tensor cannot hold %s, which is %s in row 1 and %s in row %d; write CSV, or give rows of one length",
				v.Name, safetensors.FormatShape(shape), safetensors.FormatShape(column.Shape(row)), row+1)
		}
		t := safetensors.FromFloats(v.Name, append([]int{set.Rows()}, shape...), column.Values)
		if v.Type != ir.Float {
			t.DType = safetensors.I32
			for i, value := range column.Values {
				binary.LittleEndian.PutUint32(t.Data[4*i:], uint32(int32(value)))
			}
		}
		file.Tensors = append(file.Tensors, t)
	}
	_, err := file.WriteTo(w)
	return err
}
