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

	cells     []string
	lines     []int // on which each cell starts
	hasQuotes bool  // whether a cell is quoted

	line int    // the last that was read
	rest string // of that line
}

// next returns the cells of the next line that is not empty, or io.EOF. The next call reuses the slice.
func (r *records) next() ([]string, error) {
	r.cells = r.cells[:0]
	r.lines = r.lines[:0]
	r.hasQuotes = false
	r.rest = ""
	for r.rest == "" {
		if err := r.readLine(); err != nil {
			return nil, err
		}
	}
	for more := true; more; {
		if r.trimsSpace {
			r.rest = strings.TrimLeftFunc(r.rest, unicode.IsSpace)
		}
		r.lines = append(r.lines, r.line)
		quoted, err := r.quotedPart()
		if err != nil {
			return nil, err
		}
		var plain string
		plain, r.rest, more = strings.Cut(r.rest, r.delimiter)
		if start := r.lines[len(r.cells)]; start != r.line && strings.TrimSpace(plain) != "" {
			return nil, strayQuote(start) // two of them would join the rows between
		}
		r.cells = append(r.cells, quoted+plain)
	}
	return r.cells, nil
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
