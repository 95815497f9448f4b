package data

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	rt "github.com/netc/netc/runtime"
)

// headerSearchLines is how far from the top of a file the header may be.
const headerSearchLines = 30

// Table reads the rows of a CSV, TSV, JSON or Parquet file as text.
type Table struct {
	layout
	reader lookahead
	latest record
	row    []string
	line   int // on which the latest record starts
	blank  int // the first line that Next skipped and that could be a row of empty cells, or 0

	isDelimited    bool // its places are lines, and some may be gaps
	keepsEmptyRows bool // whether a row of empty cells is an example, and no gap

	// totals counts the rows that start like a spreadsheet's sum, and totalLine is that of the latest row if it does.
	totals, totalLine int
}

// OpenTable reads a table whose columns are not known, apart from one. It returns the index of that one.
func OpenTable(file *os.File, column string) (t *Table, index int, err error) {
	c, err := openContent(file)
	if err != nil {
		return nil, 0, err
	}
	if format := c.format(file.Name()); format != tableFormat && format != parquetFormat {
		return nil, 0, errors.New("the file is not a table; save it as CSV")
	}
	t, err = newTable(c, func(lines []string) (layout, error) { return findColumn(lines, column) })
	if err != nil {
		return nil, 0, err
	}
	return t, t.places[0][0], nil
}

// newTable has find work out the layout from the first lines, and reads past the header.
func newTable(c *content, find func(lines []string) (layout, error)) (*Table, error) {
	if c.format("") == parquetFormat {
		rows, err := openParquet(c)
		if err != nil {
			return nil, err
		}
		return newObjectTable(rows, find)
	}
	text := bufio.NewReaderSize(decodeText(c), bufferSize)
	if isJSON(text) {
		return newObjectTable(newJSONLines(text), find)
	}
	return newDelimitedTable(text, find)
}

// decodeText drops a byte-order mark, and turns UTF-16 into UTF-8.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func newDelimitedTable(text *bufio.Reader, find func(lines []string) (layout, error)) (*Table, error) {
	// Excel's "Macintosh CSV" ends lines with a bare carriage return. Any error comes again when the lines are read.
	if head, _ := text.Peek(bufferSize); bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n"))+bytes.Count(head, []byte("\r\n")) {
		text = bufio.NewReaderSize(returnsAsNewlines{text}, bufferSize)
	}
	lines, err := readLines(text, headerSearchLines)
	if err != nil {
		return nil, err
	}
	t := &Table{isDelimited: true}
	if t.layout, err = find(lines); err != nil {
		return nil, err
	}
	// Skipped lines stay as blank ones, so that the reader's line numbers are the file's.
	start := strings.Repeat("\n", t.skipped) + strings.Join(lines[t.skipped:], "")
	t.reader.recordReader = t.newRecords(io.MultiReader(strings.NewReader(start), text))
	if t.hasHeader {
		t.latest, err = t.reader.next()
	}
	return t, err
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func readLines(text *bufio.Reader, limit int) (lines []string, err error) {
	for len(lines) < limit && err == nil {
		var line string
		line, err = text.ReadString('\n')
		lines = append(lines, line)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines, err
}

// Names returns the header.
func (t *Table) Names() []string { return slices.Clone(t.names) }

// Next returns the cells of the next row that is not blank, or io.EOF. The next call reuses the slice.
func (t *Table) Next() (row []string, err error) {
	for t.blank = 0; ; {
		previous := t.latest.line
		if t.latest, err = t.reader.next(); err != nil {
			return nil, err
		}
		t.row = t.latest.cells
		t.line = t.latest.lines[0]
		filled := len(trimBlankCells(t.row))
		isGap := t.isDelimited && filled == 0 && !t.isEmptyExample()
		switch {
		case t.blank > 0:
		case len(t.names) == 1 && t.line > previous+1:
			t.blank = previous + 1
		case isGap && len(t.row) >= len(t.names):
			t.blank = t.line
		}
		if isGap {
			continue
		}
		if len(t.row) < len(t.names) || filled > len(t.names) {
			return nil, fmt.Errorf("line %d has %d cells, but the table has %d columns", t.line, len(t.row), len(t.names))
		}
		t.totalLine = 0
		if isTotal(t.row[0]) {
			t.totals++
			t.totalLine = t.line
		}
		return t.row[:len(t.names)], nil
	}
}

// isEmptyExample reports whether the latest row, which has only blank cells, is an example all the same.
// In a table of one column, writers put an empty cell in quotes to say so.
func (t *Table) isEmptyExample() bool {
	return t.keepsEmptyRows && len(t.row) >= len(t.names) || len(t.names) == 1 && len(t.row) == 1 && t.latest.hasQuotes
}

func isTotal(cell string) bool {
	cell = strings.TrimFunc(strings.TrimRight(cell, ": "), rt.IsGap)
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool { return strings.EqualFold(cell, word) })
}

// CheckEnd refuses a table that has been read, if its last row adds up the others.
func (t *Table) CheckEnd() error {
	if t.isDelimited && t.totals == 1 && t.totalLine > t.skipped+2 {
		return fmt.Errorf("line %d looks like a row of totals, which is no example; remove it", t.totalLine)
	}
	return nil
}

// Locate describes a cell of the row that was read last.
func (t *Table) Locate(column int) string {
	unit := "row"
	if t.isDelimited {
		unit = "line"
	}
	return fmt.Sprintf("%s %d, column %s", unit, t.latest.lines[column], Plain(t.names[column]))
}

// columnNamed returns -1 if there is none.
func (t *Table) columnNamed(name string) int {
	if column := slices.IndexFunc(t.names, func(own string) bool { return Tidy(own) == Tidy(name) }); column >= 0 {
		return column
	}
	return slices.IndexFunc(t.names, func(own string) bool { return Simplify(own) == Simplify(name) })
}
