package data

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// records splits text into rows of cells as Python's csv does: a quote is special only at the start of a cell.
// encoding/csv refuses 27" monitor, and with LazyQuotes lets "27" monitor swallow the rows after it.
type records struct {
	text       *bufio.Reader
	delimiter  string
	trimsSpace bool // before a cell

	record
	rest string // of the last line that was read
}

// record is a row as a file has it.
type record struct {
	cells     []string
	lines     []int // on which each cell starts
	line      int   // on which the last ends
	hasQuotes bool  // whether a cell is quoted
}

// recordReader is a kind of file that holds a table.
type recordReader interface {
	// next returns a record that the next call may overwrite, or io.EOF.
	next() (record, error)
}

// next passes over empty lines.
func (r *records) next() (record, error) {
	r.cells = r.cells[:0]
	r.lines = r.lines[:0]
	r.hasQuotes = false
	r.rest = ""
	for r.rest == "" {
		if err := r.readLine(); err != nil {
			return record{}, err
		}
	}
	for more := true; more; {
		if r.trimsSpace {
			r.rest = strings.TrimLeftFunc(r.rest, unicode.IsSpace)
		}
		r.lines = append(r.lines, r.line)
		quoted, err := r.quotedPart()
		if err != nil {
			return record{}, err
		}
		var plain string
		plain, r.rest, more = strings.Cut(r.rest, r.delimiter)
		if start := r.lines[len(r.cells)]; start != r.line && strings.TrimSpace(plain) != "" {
			return record{}, strayQuote(start) // two of them would join the rows between
		}
		r.cells = append(r.cells, quoted+plain)
	}
	return r.record, nil
}

func (r *records) readLine() error {
	line, err := r.text.ReadString('\n')
	if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
		return err
	}
	r.line++
	r.rest = strings.TrimRight(line, "\r\n")
	return nil
}

// quotedPart consumes the quotes that a cell starts with, if any, and returns what they hold.
func (r *records) quotedPart() (string, error) {
	if !r.accept(`"`) {
		return "", nil
	}
	r.hasQuotes = true
	var text strings.Builder
	for start := r.line; ; {
		part, rest, isClosed := strings.Cut(r.rest, `"`)
		r.rest = rest
		text.WriteString(part)
		switch {
		case !isClosed:
			text.WriteByte('\n')
			if err := r.readLine(); errors.Is(err, io.EOF) {
				return "", strayQuote(start)
			} else if err != nil {
				return "", err
			}
		case r.accept(`"`):
			text.WriteByte('"')
		default:
			return text.String(), nil
		}
	}
}

func (r *records) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func strayQuote(line int) error {
	return fmt.Errorf("line %d: a quote is out of place; put the whole cell in quotes, and double each quote inside it", line)
}
