package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/netc/netc/ir"
	rt "github.com/netc/netc/runtime"
)

// windows makes an example of each row of a table, with values from the other rows of its series.
type windows struct {
	rows  Set                 // a column for each variable, with what one row gives it
	cells map[string][]string // of each row, in the columns that are keys
	line  *timeline

	next    int
	sources [][]int // for each variable, the rows of the latest example, or -1 for one that the series lacks
	skipped *skipped
}

// seriesColumns returns those that say which series a row is of, and when.
func seriesColumns(training *ir.Training) []string {
	if training == nil {
		return nil
	}
	if training.Group == "" {
		return training.Time
	}
	return slices.Concat([]string{training.Group}, training.Time)
}

// openWindows reads the whole table.
func openWindows(c *content, source Source, variables []*ir.Variable, need Need) (rowReader, error) {
	w := &windows{cells: map[string][]string{}, sources: make([][]int, len(variables))}
	var ofOneRow []*ir.Variable
	for _, v := range variables {
		ofOneRow = append(ofOneRow, oneRowOf(v))
	}
	training := cmp.Or(need.training, &ir.Training{})
	names := seriesColumns(training)
	for _, key := range need.Keys {
		names = append(slices.Clip(names), key.Name)
	}
	table, err := openTable(c, source, ofOneRow, need)
	if err != nil {
		return nil, err
	}
	if err := w.read(table, ofOneRow, names); err != nil {
		return nil, err
	}
	for i := range w.rows {
		if err := w.rows[i].decodeImages(); err != nil {
			return nil, err
		}
	}
	return w, w.layOut(training, variables)
}

// oneRowOf returns what a single row gives a variable. Any of it may be missing, since only some examples will lack it.
func oneRowOf(v *ir.Variable) *ir.Variable {
	if v.Shape.Varies() {
		return v
	}
	own := *v
	own.MayBeMissing = true
	if v.At.IsAxis {
		own.Shape = slices.Delete(slices.Clone(v.Shape), 1, 2)
	}
	return &own
}

// ColumnOf names the column of a table that holds an element of one row of a variable's window.
func ColumnOf(v *ir.Variable, element int) string { return elementName(oneRowOf(v), element) }

func (w *windows) read(table *cells, variables []*ir.Variable, keys []string) error {
	table.blankIsRow = false // each prediction says which row it is for
	table.keepsEmptyRows = false
	places := map[string]int{}
	for _, name := range keys {
		places[name] = table.columnNamed(name)
		if places[name] < 0 {
			return fmt.Errorf("there is no column %s; the header has %s", Quote(name), Quote(table.names...))
		}
	}
	w.rows = NewSet(variables)
	var columns []*Column
	for i := range w.rows {
		columns = append(columns, &w.rows[i])
	}
	for {
		if err := table.addRow(columns); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for name, place := range places {
			w.cells[name] = append(w.cells[name], strings.Clone(strings.TrimSpace(table.row[place])))
		}
	}
}

func (w *windows) layOut(training *ir.Training, variables []*ir.Variable) (err error) {
	count := w.rows.Rows()
	series := make([]int, count)
	numbers := map[string]int{}
	for row, cell := range w.cells[training.Group] {
		name := Fold(cell)
		if _, isKnown := numbers[name]; !isKnown {
			numbers[name] = len(numbers)
		}
		series[row] = numbers[name]
	}
	ticks := make([]int64, count)
	step := int64(anyStep)
	for row := range ticks {
		ticks[row] = int64(row)
	}
	if training.Time != nil && count > 0 {
		if ticks, step, err = ticksOf(w.times(training.Time), declaredOrder(variables, training.Time), training.Every); err != nil {
			return fmt.Errorf("%s: %w", Plain(strings.Join(training.Time, ", ")), err)
		}
	}
	w.line, err = newTimeline(series, ticks, step)
	return err
}

func (w *windows) times(columns []string) []string {
	times, parts := make([]string, w.rows.Rows()), make([]string, len(columns))
	for row := range times {
		for i, name := range columns {
			parts[i] = w.cells[name][row]
		}
		times[row] = JoinTime(parts)
	}
	return times
}

// declaredOrder returns that of an input which reads its time from the same columns.
func declaredOrder(variables []*ir.Variable, columns []string) rt.DateOrder {
	for _, v := range variables {
		if v.Raw.Kind == ir.TimeKind && Simplify(elementName(asCells(oneRowOf(v)), 0)) == Simplify(columns[0]) {
			return rt.DateOrder(v.Raw.Order)
		}
	}
	return rt.UnknownOrder
}

func (w *windows) addRow(to []*Column) error {
	for ; w.next < w.rows.Rows(); w.next++ {
		if lacking := w.locate(to); lacking != nil {
			w.skipped.note(w.next, lacking)
			continue
		}
		for i, column := range to {
			w.copyRows(column, i)
		}
		w.next++
		return nil
	}
	return io.EOF
}

// locate finds the rows of the next example. It returns a variable that lacks a value which it must have, or nil.
func (w *windows) locate(to []*Column) (lacking *ir.Variable) {
	for i, column := range to {
		v := column.Variable
		w.sources[i] = w.sources[i][:0]
		for _, steps := range v.At.Rows() {
			row, found := w.line.find(w.next, steps)
			if !found {
				row = -1
			}
			if !v.MayBeMissing && (!found && isNaN(blankOf(v)) || found && slices.ContainsFunc(w.rows[i].Row(row), isNaN)) {
				return v
			}
			w.sources[i] = append(w.sources[i], row)
		}
	}
	return nil
}

func (w *windows) copyRows(to *Column, i int) {
	for _, row := range w.sources[i] {
		if row >= 0 {
			to.addValuesOf(&w.rows[i], row)
		} else {
			to.Values = append(to.Values, slices.Repeat([]float32{blankOf(to.Variable)}, w.rows[i].Width())...)
		}
	}
}

// addValuesOf appends a row of another column, which may be only a part of one of this.
func (c *Column) addValuesOf(other *Column, row int) {
	if c.Variable.Shape.Varies() || other.unrounded != nil {
		c.addRowOf(other, row)
	} else {
		c.Values = append(c.Values, other.Row(row)...)
	}
}

// blankOf returns the class that an empty cell gives an input, or else NaN.
func blankOf(v *ir.Variable) float32 {
	switch named := slices.IndexFunc(v.Names, rt.IsMissingMark); {
	case v.Role != ir.Input:
	case v.Raw.Kind == ir.WordsKind:
		return 0
	case v.Raw.IsString():
		return float32(v.Classes - 1)
	case named >= 0:
		return float32(named)
	}
	return missing
}

// key returns a reader of one of the columns that were kept.
func (w *windows) key(key Key, path string) keyReader {
	return keyReader{
		Key: key, path: path,
		cell:  func() (string, error) { return w.cells[key.Name][w.next-1], nil },
		place: func() string { return fmt.Sprintf("row %d, column %s", w.next, Plain(key.Name)) },
	}
}
