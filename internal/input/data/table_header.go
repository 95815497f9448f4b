package data

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/netc/netc/ir"
)

// layout says how a table is written and where each variable's values are in a row.
type layout struct {
	skipped   int      // lines before the table: a title, a note, Excel's "sep=;"
	delimiter rune     // between cells
	names     []string // of every column
	hasHeader bool     // whether the table's first row holds the names
	hasText   bool     // whether a cell that is read may start with a space of its own
	isPadded  bool     // whether a space follows each delimiter in the header, and so is no part of a text
	places    [][]int  // for each variable, the column of each of its elements, or that of its text
}

// delimiters are tried in this order, so the first serves a table with a single column.
const delimiters = ",;\t|"

// elementName names the table column that holds a variable's i'th element in row-major order.
func elementName(v *ir.Variable, i int) string {
	if v.Columns != nil {
		return v.Columns[i]
	}
	if v.Text != nil {
		return cmp.Or(v.Text.Tokens.Column, v.Text.Texts()[i])
	}
	name := cmp.Or(v.Column, v.Name)
	if len(v.Shape.Example()) == 0 || v.IsText() || v.IsMedium() || v.Column != "" && v.Shape.Example().Len() == 1 {
		return name
	}
	if numbered, ok := Successor(v.Column, i); ok {
		return numbered
	}
	return name + strconv.Itoa(i)
}

// Successor counts on from a name that ends in a number: pixel09 and 2 give pixel11.
func Successor(name string, steps int) (next string, isNumbered bool) {
	stem := strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(stem):])
	return fmt.Sprintf("%s%0*d", stem, len(name)-len(stem), number+steps), err == nil
}

// candidates yields each way to read one of a table's first lines as its header.
func candidates(lines []string, hasText bool) iter.Seq[layout] {
	return func(yield func(layout) bool) {
		for skipped, line := range lines {
			for _, delimiter := range delimiters {
				l := layout{skipped: skipped, delimiter: delimiter, hasHeader: true, hasText: hasText}
				l.readNames(lines[skipped:])
				if len(l.names) > 0 && strings.TrimSpace(line) != "" && !yield(l) {
					return
				}
			}
		}
	}
}

// findLayout looks among a table's first lines for the header. Since the net says which names to expect,
// nothing is guessed: the header and the delimiter are those that yield the names.
func findLayout(lines []string, variables []*ir.Variable, isBound bool) (layout, error) {
	var best layout
	var bestMissing []string
	bestFound := -1
	hasText := slices.ContainsFunc(variables, isText)
	for l := range candidates(lines, hasText) {
		found, missing, err := l.place(variables)
		if len(missing) == 0 {
			return l, err
		}
		if found > bestFound || found == bestFound && len(l.names) > len(best.names) {
			best, bestFound, bestMissing = l, found, missing
		}
	}
	switch {
	case bestFound < 0:
		return best, errors.New("the file has no header and no rows")
	case strings.Contains(lines[0], "\x00"):
		return best, errors.New("the file is not a table, a tensor file or an image; if it is text, save it as UTF-8")
	case isBound && !hasText && bestFound == 0:
		if l, fits := splitFirstLine(lines, len(bestMissing)); fits {
			l.placeInOrder(variables[0])
			return l, nil
		}
	}
	if i := slices.IndexFunc(best.names, func(name string) bool { return !utf8.ValidString(name) }); i >= 0 {
		return best, fmt.Errorf("line %d: the header lacks %s, and %w", best.skipped+1, abridge(bestMissing), NotUTF8(best.names[i]))
	}
	return best, fmt.Errorf("line %d: the header lacks %s; it has %s", best.skipped+1, abridge(bestMissing), Quote(best.names...))
}

// splitFirstLine finds the delimiter that gives a number of columns. A comma is the last choice, since it may be
// decimal; but 1,5 alone could as well be two columns, so a line that can be split is never taken for one.
func splitFirstLine(lines []string, columns int) (best layout, fits bool) {
	for l := range candidates(lines, false) {
		switch {
		case l.skipped > 0:
			return best, fits
		case len(l.names) == columns && (columns > 1 || !fits):
			best, fits = l, true
		case len(l.names) > 1 && columns == 1:
			return l, false
		}
	}
	return best, fits
}

// findColumn looks for a header that has one known name. A title may have that too, so the widest line wins.
func findColumn(lines []string, name string) (best layout, err error) {
	known := []*ir.Variable{{Name: name}}
	for l := range candidates(lines, false) {
		if found, _, placeErr := l.place(known); found > 0 && len(l.names) > len(best.names) {
			best, err = l, placeErr
		}
	}
	if best.names == nil {
		return findLayout(lines, known, false) // which says what the header has instead
	}
	return best, err
}

func (l *layout) newRecords(text io.Reader) *records {
	// Trimming would swallow the empty cells between tabs.
	return &records{text: bufio.NewReader(text), delimiter: string(l.delimiter), trimsSpace: l.delimiter != '\t' && (!l.hasText || l.isPadded)}
}

// readNames takes the names from the first record of lines, or none if it is malformed.
func (l *layout) readNames(lines []string) {
	if record, err := l.newRecords(strings.NewReader(strings.Join(lines, ""))).next(); err == nil {
		l.names = trimBlankCells(record.cells)
	}
	isTight := func(name string) bool { return !strings.HasPrefix(name, " ") }
	if l.hasText && !l.isPadded && len(l.names) > 1 && !slices.ContainsFunc(l.names[1:], isTight) {
		l.isPadded = true
		l.readNames(lines)
	}
}

// place fills in l.places. A column with exactly the right name wins over one that is spelt differently.
func (l *layout) place(variables []*ir.Variable) (found int, missing []string, err error) {
	exact, loose := map[string][]int{}, map[string][]int{}
	for column, name := range l.names {
		name = strings.TrimSpace(name)
		exact[name] = append(exact[name], column)
		loose[Simplify(name)] = append(loose[Simplify(name)], column)
	}
	l.places = make([][]int, len(variables))
	owners := map[int]*ir.Variable{}
	for i, v := range variables {
		width := v.Shape.Example().Len()
		if v.IsText() || v.IsMedium() {
			width = 1
		} else if v.Text != nil {
			width = len(v.Text.Texts())
		}
		for element := range width {
			name := elementName(v, element)
			matches := [][]int{exact[strings.TrimSpace(name)], loose[Simplify(name)]}
			if width == 1 && v.Column == "" {
				matches = append(matches, exact[v.Name], loose[Simplify(v.Name)])
			}
			first := slices.IndexFunc(matches, func(columns []int) bool { return columns != nil })
			if first < 0 && v.Text != nil && slices.Contains(missing, Plain(name)) {
				continue // the tokens and their types both lack it
			}
			if first < 0 {
				missing = append(missing, Plain(name))
				continue
			}
			columns := matches[first]
			if owner := owners[columns[0]]; owner != nil && !mayShareColumn(owner, v) {
				err = fmt.Errorf("line %d: column %q could be %s or %s", l.skipped+1, l.names[columns[0]], owner.Name, v.Name)
			} else if len(columns) > 1 {
				err = fmt.Errorf("line %d: columns %d and %d are both named %s", l.skipped+1, columns[0]+1, columns[1]+1, Plain(name))
			}
			owners[columns[0]] = v
			l.places[i] = append(l.places[i], columns[0])
			found++
		}
	}
	return found, missing, err
}

// mayShareColumn reports whether it is no accident that two variables are read from one column.
func mayShareColumn(a, b *ir.Variable) bool {
	namesColumn := func(v *ir.Variable) bool { return v.Column != "" || v.Columns != nil }
	return areOfOneText(a, b) || a.HasWindow() || b.HasWindow() || a.Role == b.Role && (namesColumn(a) || namesColumn(b))
}

// placeInOrder gives all columns to the one variable that the file is bound to. The header is then optional.
func (l *layout) placeInOrder(v *ir.Variable) {
	order, numbered := make([]int, len(l.names)), make([]string, len(l.names))
	for i := range order {
		order[i] = i
		numbered[i] = strconv.Itoa(i)
	}
	named := newClasses(v)
	isValue := func(name string) bool {
		_, isNumber := ParseNumber(name)
		return isNumber || name != "" && IsMissingNumber(name) || named != nil && named.Named(name) != nil || v.IsMedium() && mediumOf(v).Names(name)
	}
	// pandas numbers the columns that have no names.
	l.hasHeader = !slices.ContainsFunc(l.names, isValue) || len(order) > 2 && slices.Equal(l.names, numbered)
	l.places = [][]int{order}
	if !l.hasHeader {
		for i := range l.names {
			l.names[i] = strconv.Itoa(i + 1)
		}
	}
}

// trimBlankCells drops the empty cells with which spreadsheets pad a row.
func trimBlankCells(record []string) []string {
	for len(record) > 0 && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}
