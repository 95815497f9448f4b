package data

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mark is what separates the whole part of a number from its fraction.
type mark uint8

const (
	noMark mark = iota
	point
	comma
)

// number is a table's cell.
type number struct {
	value     float32
	mark      mark
	ambiguous bool // the mark could separate thousands instead, as in 1,234
}

// parseNumber reads a number with a decimal point or a decimal comma, or a spreadsheet's TRUE or FALSE.
func parseNumber(cell string) (n number, ok bool) {
	if whole, ok := parseDigits(cell); ok {
		return number{value: float32(whole)}, true
	}
	cell = strings.TrimSpace(cell)
	if rest, found := strings.CutPrefix(cell, "−"); found { // the typographic minus
		cell = "-" + rest
	}
	at := strings.IndexByte(cell, '.')
	if at >= 0 {
		n.mark = point
	} else if at = strings.IndexByte(cell, ','); at >= 0 {
		n.mark, cell = comma, cell[:at]+"."+cell[at+1:]
	}
	value, err := strconv.ParseFloat(cell, 32)
	switch {
	case err == nil || errors.Is(err, strconv.ErrRange): // an infinity is refused later, with a better reason
		n.value, n.ambiguous = float32(value), at >= 0 && couldBeThousands(cell[:at], cell[at+1:])
		return n, true
	case strings.EqualFold(cell, "true"):
		return number{value: 1}, true
	}
	return number{}, strings.EqualFold(cell, "false")
}

// parseDigits is the quick way through the short whole numbers that fill tables of pixels and counts.
func parseDigits(cell string) (whole int32, ok bool) {
	if len(cell) == 0 || len(cell) > 9 {
		return 0, false
	}
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		whole = 10*whole + int32(digit)
	}
	return whole, true
}

func couldBeThousands(before, after string) bool {
	if len(after) != 3 {
		return false
	}
	before = strings.TrimLeft(before, "+-")
	_, isDigits := parseDigits(after)
	return isDigits && 1 <= len(before) && len(before) <= 3 && before[0] != '0'
}

func whyNotNumber(cell string) string {
	cell = strings.TrimSpace(cell)
	if slices.Contains([]string{"", "NA", "N/A", "#N/A", "NULL", "NONE", "?", "-"}, strings.ToUpper(cell)) {
		return fmt.Sprintf("the value is missing (%q); fill it in or remove the row", cell)
	}
	if _, ok := parseNumber(strings.NewReplacer(",", "", ".", "", "'", "", " ", "", "\u00a0", "", "\u202f", "").Replace(cell)); ok {
		return fmt.Sprintf("%.40q is not a plain number; save the file without thousands separators", cell)
	}
	return fmt.Sprintf("%.40q is not a number", cell)
}

// decimalMarks gathers how a table uses each mark, to make sure that none was a thousands separator.
type decimalMarks [3]struct {
	example string // a cell with the mark, and its place
	certain bool   // whether the example's mark can only be decimal
}

// isNews reports whether n shows something that the cells before it did not.
func (m *decimalMarks) isNews(n number) bool {
	return n.mark != noMark && !m[n.mark].certain && (!n.ambiguous || m[n.mark].example == "")
}

func (m *decimalMarks) note(n number, example string) {
	m[n.mark].example, m[n.mark].certain = example, !n.ambiguous
}

func (m *decimalMarks) check(delimiter rune) error {
	// Spreadsheets put semicolons between cells where the comma is decimal.
	unusual := m[comma]
	if delimiter == ';' {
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
