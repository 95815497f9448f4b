package data

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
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
	for _, v := range variables {
		if v.Shape.Varies() && !isText(v) {
			return nil, fmt.Errorf("a table cannot hold %s, which is %s and not text; give it as safetensors or IDX", v.Name, spell(v))
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferSize)
	lines, err := readLines(text, headerSearchLines)
	if err != nil {
		return nil, err
	}
	t := table{set: NewSet(variables)}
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
		add := t.addNumbers
		if isText(t.set[i].Variable) {
			add = t.addText
		}
		if err := add(&t.set[i], record, places); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) addNumbers(column *Column, record []string, places []int) error {
	values := column.AddRow([]int{len(places)})
	for element, place := range places {
		n, ok := parseNumber(record[place])
		if !ok {
			return fmt.Errorf("%s: %s", t.locate(place), whyNotNumber(record[place]))
		}
		if t.marks.isNews(n) {
			t.marks.note(n, fmt.Sprintf("%q (%s)", record[place], t.locate(place)))
		}
		values[element] = n.value
	}
	if element, reason := firstMisfit(column.Variable, values); element >= 0 {
		return fmt.Errorf("%s: %q %s", t.locate(places[element]), record[places[element]], reason)
	}
	return nil
}

func (t *table) addText(column *Column, record []string, places []int) error {
	v, text := column.Variable, record[places[0]]
	if text == "" || len(text) > column.Width() {
		return fmt.Errorf("%s: the text has %d bytes, but %s takes 1 to %d", t.locate(places[0]), len(text), v.Name, column.Width())
	}
	values := column.AddRow([]int{len(text)})
	for i := range values {
		values[i] = float32(text[i])
	}
	if i, reason := firstMisfit(v, values); i >= 0 {
		return fmt.Errorf("%s: byte %d of the text, %#x, %s", t.locate(places[0]), i+1, text[i], reason)
	}
	return nil
}

// locate describes a cell of the row that was read last.
func (t *table) locate(place int) string {
	line, _ := t.reader.FieldPos(place)
	return fmt.Sprintf("line %d, column %s", line, strings.TrimSpace(t.names[place]))
}
