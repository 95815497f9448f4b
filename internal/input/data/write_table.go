package data

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"github.com/netc/netc/ir"
)

// tableWriter writes a header and then a line for each row or, if there are sequences, for each position in each row.
type tableWriter struct {
	Predictions
	table *csv.Writer
	done  int // rows
}

func newTableWriter(w io.Writer, p Predictions, delimiter rune) writer {
	table := csv.NewWriter(w)
	table.Comma = delimiter
	return &tableWriter{Predictions: p, table: table}
}

func (w *tableWriter) write(chunk Set) error {
	sequence, err := commonSequence(chunk)
	if err == nil && w.done == 0 {
		err = w.table.Write(w.header(chunk, sequence != nil))
	}
	var record []string
	for row := 0; row < chunk.Rows() && err == nil; row, w.done = row+1, w.done+1 {
		record = record[:0]
		if w.Images != nil {
			record = append(record, guard(w.Images[w.done]))
		}
		for _, column := range w.Kept {
			record = append(record, guard(column.cells[w.done]))
		}
		if sequence == nil {
			record = appendCells(record, chunk, row, 0)
			err = w.table.Write(record)
			continue
		}
		for position, labels := 0, len(record); position < sequence.Shape(row)[0] && err == nil; position++ {
			record = appendCells(append(record[:labels], strconv.Itoa(w.done+1), strconv.Itoa(position)), chunk, row, position)
			err = w.table.Write(record)
		}
	}
	return err
}

func (w *tableWriter) finish() error {
	w.table.Flush()
	return w.table.Error()
}

func (w *tableWriter) header(set Set, hasSequences bool) (names []string) {
	if w.Images != nil {
		names = append(names, "file")
	}
	for _, column := range w.Kept {
		names = append(names, guard(column.name))
	}
	if hasSequences {
		names = append(names, "row", "position")
	}
	for _, column := range set {
		v := column.Variable
		cells := cellNames(v)
		if classes := w.Classes[v]; len(classes) == len(cells) {
			for i, class := range classes {
				cells[i] = v.Name + "[" + class + "]"
			}
		}
		names = append(names, cells...)
	}
	return names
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
		start := column.Start(row)
		count := len(column.Row(row))
		if column.Variable.Shape.Varies() {
			count /= column.Shape(row)[0]
			start += position * count
		}
		for i := start; i < start+count; i++ {
			record = append(record, column.cell(i))
		}
	}
	return record
}

// cell spells the i'th of the Values.
func (c *Column) cell(i int) string {
	switch v := c.Variable; {
	case len(v.Names) > 0:
		return guard(v.Names[c.Integer(i)])
	case v.Type.IsInteger():
		return v.Type.Format(c.Integer(i))
	}
	return strconv.FormatFloat(float64(c.Values[i]), 'g', -1, 32)
}
