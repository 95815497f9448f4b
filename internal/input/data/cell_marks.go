package data

import "fmt"

// mark is what separates the whole part of a number from its fraction.
type mark uint8

const (
	noMark mark = iota
	point
	comma
	markCount
)

// Marks gathers how a table uses each decimal mark, to make sure that none was a thousands separator.
type Marks [markCount]struct {
	example string // a cell with the mark, and its place
	certain bool   // whether the example's mark can only be decimal
}

// Note takes in the number in a column of the table's current row.
func (m *Marks) Note(n Number, t *Table, column int) {
	if seen := &m[n.mark]; n.mark != noMark && !seen.certain && (!n.ambiguous || seen.example == "") {
		seen.example = fmt.Sprintf("%q (%s)", t.row[column], t.Locate(column))
		seen.certain = !n.ambiguous
	}
}

// Merge takes in what was noted of other columns.
func (m *Marks) Merge(other Marks) {
	for i, seen := range other {
		if m[i].example == "" || seen.certain && !m[i].certain {
			m[i] = seen
		}
	}
}

// Check gives the verdict, once all rows are noted.
func (m *Marks) Check(t *Table) error {
	// Spreadsheets put semicolons between cells where the comma is decimal.
	unusual := m[comma]
	if t.delimiter == ';' {
		unusual = m[point]
	}
	switch {
	case m[point].example != "" && m[comma].example != "":
		return fmt.Errorf("%s has a point, but %s has a comma; save the file with one decimal mark and no thousands separators",
			m[point].example, m[comma].example)
	case unusual.example != "" && !unusual.certain:
		return fmt.Errorf("%s could have a decimal mark or a thousands separator; "+
			"save the file with commas between cells, decimal points and no thousands separators", unusual.example)
	}
	return nil
}
