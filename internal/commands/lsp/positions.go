package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/netc/netc/dsl"
)

// lines converts between offsets in bytes and the protocol's positions, whose columns count units of UTF-16.
type lines struct {
	text   string
	starts []int
}

func linesOf(text string) *lines {
	l := &lines{text, []int{0}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			l.starts = append(l.starts, i+1)
		}
	}
	return l
}

func (l *lines) position(offset int) protocol.Position {
	offset = min(offset, len(l.text))
	next, _ := slices.BinarySearch(l.starts, offset+1)
	column := 0
	for _, r := range l.text[l.starts[next-1]:offset] {
		column += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(next - 1), Character: uint32(column)}
}

// offset takes a position beyond the end of its line, or of the text, to mean that end.
func (l *lines) offset(p protocol.Position) int {
	if p.Line >= uint32(len(l.starts)) {
		return len(l.text)
	}
	start := l.starts[p.Line]
	var column uint32
	for i, r := range l.text[start:] {
		if column >= p.Character || r == '\n' || r == '\r' {
			return start + i
		}
		column += uint32(utf16.RuneLen(r))
	}
	return len(l.text)
}

// span returns the range of some text that stands at an offset.
func (l *lines) span(offset int, text string) protocol.Range {
	return protocol.Range{Start: l.position(offset), End: l.position(offset + len(text))}
}

func (l *lines) rangeOf(name dsl.Name) protocol.Range { return l.span(int(name.Pos.Offset), name.Text) }
