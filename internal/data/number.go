package data

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// mark is what separates the whole part of a number from its fraction.
type mark uint8

const (
	noMark mark = iota
	point
	comma
)

// Number is a table's cell.
type Number struct {
	Value     float64
	mark      mark
	ambiguous bool // the mark could separate thousands instead, as in 1,234
}

// ParseNumber reads a number with a decimal point or a decimal comma, or a spreadsheet's TRUE or FALSE. NaN is not one.
func ParseNumber(cell string) (n Number, ok bool) {
	if n, ok := parsePlain(cell); ok {
		return n, true
	}
	cell = strings.ReplaceAll(width.Fold.String(strings.TrimSpace(cell)), "−", "-") // the typographic minus
	at := strings.IndexByte(cell, '.')
	if at >= 0 {
		n.mark = point
	} else if at = strings.IndexByte(cell, ','); at >= 0 {
		n.mark, cell = comma, cell[:at]+"."+cell[at+1:]
	}
	value, err := strconv.ParseFloat(cell, 64)
	switch {
	case math.IsNaN(value) || strings.Contains(cell, "_"): // Go's own spelling of 1_000
		return Number{}, false
	case err == nil || errors.Is(err, strconv.ErrRange): // an infinity is refused later, with a better reason
		n.Value, n.ambiguous = value, at >= 0 && couldBeThousands(cell[:at], cell[at+1:])
		return n, true
	case strings.EqualFold(cell, "true"):
		return Number{Value: 1}, true
	}
	return Number{}, strings.EqualFold(cell, "false")
}

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

// parsePlain is the quick way through the short decimals that fill most tables. It rounds once, as strconv does.
func parsePlain(cell string) (n Number, ok bool) {
	digits, isNegative := strings.CutPrefix(cell, "-")
	if len(digits) == 0 || len(digits) > exactDigits {
		return n, false
	}
	whole, at := int64(0), 0
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			whole = 10*whole + int64(c-'0')
		case at > 0 || i == 0:
			return n, false
		case c == '.':
			n.mark, at = point, i
		case c == ',':
			n.mark, at = comma, i
		default:
			return n, false
		}
	}
	if n.Value = float64(whole); at > 0 {
		n.Value, n.ambiguous = n.Value/math.Pow10(len(digits)-at-1), couldBeThousands(digits[:at], digits[at+1:])
	}
	if isNegative {
		n.Value = -n.Value
	}
	return n, true
}

func couldBeThousands(before, after string) bool {
	if len(after) != 3 {
		return false
	}
	before = strings.TrimLeft(before, "+-")
	return 1 <= len(before) && len(before) <= 3 && before[0] != '0' && !strings.ContainsFunc(after, func(r rune) bool { return r < '0' || r > '9' })
}

var withoutSeparators = strings.NewReplacer(",", "", ".", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "")

// NotNumber explains why a cell gives no finite number.
func NotNumber(cell string) error {
	cell = strings.TrimSpace(cell)
	if _, ok := ParseNumber(cell); ok {
		return fmt.Errorf("%s %s", Quote(cell), new(valueRange).complaint())
	}
	if _, ok := ParseNumber(withoutSeparators.Replace(cell)); ok {
		return fmt.Errorf("%s is not a plain number; save the file without thousands separators", Quote(cell))
	}
	return fmt.Errorf("%s is not a number", Quote(cell))
}

// Marks gathers how a table uses each decimal mark, to make sure that none was a thousands separator.
type Marks [3]struct {
	example string // a cell with the mark, and its place
	certain bool   // whether the example's mark can only be decimal
}

// Note takes in the number in a column of the table's current row.
func (m *Marks) Note(n Number, t *Table, column int) {
	if seen := &m[n.mark]; n.mark != noMark && !seen.certain && (!n.ambiguous || seen.example == "") {
		seen.example, seen.certain = fmt.Sprintf("%q (%s)", t.row[column], t.Locate(column)), !n.ambiguous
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
