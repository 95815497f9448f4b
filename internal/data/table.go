package data

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/netc/netc/ir"
)

// headerSearchLines is how far from the top of a file the header may be.
const headerSearchLines = 30

// table reads the rows of a CSV or TSV file.
type table struct {
	layout
	reader *csv.Reader
	marks  decimalMarks
	set    Set
}

// readTable finds each variable's columns by name. A file bound to one variable may call them anything.
func readTable(r io.Reader, variables []*ir.Variable, bound bool) (Set, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferSize)
	lines, err := readLines(text, headerSearchLines)
	if err != nil {
		return nil, err
	}
	t := table{set: NewSet(variables, 0)}
	if t.layout, err = findLayout(lines, variables, bound); err != nil {
		return nil, err
	}
	// Skipped lines stay as blank ones, so that the reader's line numbers are the file's.
	start := strings.Repeat("\n", t.skipped) + strings.Join(lines[t.skipped:], "")
	t.reader = t.newReader(io.MultiReader(strings.NewReader(start), text))
	for isHeader := t.hasHeader; ; isHeader = false {
		record, err := t.reader.Read()
		if errors.Is(err, io.EOF) {
			return t.set, t.marks.check(t.delimiter)
		}
		if err == nil && !isHeader {
			err = t.addRow(record)
		}
		if err != nil {
			return nil, err
		}
	}
}

func readLines(text *bufio.Reader, limit int) ([]string, error) {
	var lines []string
	for len(lines) < limit {
		line, err := text.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			// Excel's "Macintosh CSV" ends lines with a bare carriage return, so all of it arrives here at once.
			return append(lines, strings.SplitAfterN(string(bytes.ReplaceAll(line, []byte("\r"), []byte("\n"))), "\n", limit)...), nil
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, string(line))
	}
	return lines, nil
}

func (t *table) addRow(record []string) error {
	filled := len(trimBlankCells(record))
	if filled == 0 {
		return nil
	}
	if len(record) < len(t.names) || filled > len(t.names) {
		line, _ := t.reader.FieldPos(0)
		return fmt.Errorf("line %d has %d cells, but the table has %d columns", line, len(record), len(t.names))
	}
	for i, places := range t.places {
		column := &t.set[i]
		start := len(column.Values)
		if start+len(places) > cap(column.Values) {
			// append grows a large slice by only a quarter, and its copying would take as long as the parsing.
			column.Values = slices.Grow(column.Values, start+len(places))
		}
		for _, place := range places {
			n, ok := parseNumber(record[place])
			if !ok {
				return fmt.Errorf("%s: %s", t.locate(place), whyNotNumber(record[place]))
			}
			if t.marks.isNews(n) {
				t.marks.note(n, fmt.Sprintf("%q (%s)", record[place], t.locate(place)))
			}
			column.Values = append(column.Values, n.value)
		}
		if element, reason := firstMisfit(column.Variable, column.Values[start:]); element >= 0 {
			return fmt.Errorf("%s: %q %s", t.locate(places[element]), record[places[element]], reason)
		}
	}
	return nil
}

// locate describes a cell of the row that was read last.
func (t *table) locate(place int) string {
	line, _ := t.reader.FieldPos(place)
	return fmt.Sprintf("line %d, column %s", line, strings.TrimSpace(t.names[place]))
}
