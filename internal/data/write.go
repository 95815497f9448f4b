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

// Format writes a set in a way that Read understands.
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

// WriteCSV writes a header and then a line for each row.
func WriteCSV(w io.Writer, set Set) error { return writeTable(w, set, ',') }

func writeTable(w io.Writer, set Set, delimiter rune) error {
	table := csv.NewWriter(w)
	table.Comma = delimiter
	var record []string
	for _, column := range set {
		for element := range column.Width() {
			record = append(record, elementName(column.Variable, element))
		}
	}
	err := table.Write(record)
	for row := 0; row < set.Rows() && err == nil; row++ {
		record = record[:0]
		for _, column := range set {
			notation := byte('g')
			if column.Variable.Type != ir.Float {
				notation = 'f'
			}
			for _, value := range column.Row(row) {
				record = append(record, strconv.FormatFloat(float64(value), notation, -1, 32))
			}
		}
		err = table.Write(record)
	}
	table.Flush()
	return table.Error()
}

func writeSafetensors(w io.Writer, set Set) error {
	var file safetensors.File
	for _, column := range set {
		v := column.Variable
		t := safetensors.FromFloats(v.Name, append([]int{set.Rows()}, v.Shape.Example().Sizes()...), column.Values)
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
