package data

import (
	"iter"
	"slices"
)

// mostCellsAhead bounds the memory that goes to settling how a column is spelt.
const mostCellsAhead = 1 << 22

// lookahead can show records before their turn.
type lookahead struct {
	recordReader
	queue []record
	err   error // that follows those
}

func (l *lookahead) next() (record, error) {
	switch {
	case len(l.queue) > 0:
		first := l.queue[0]
		l.queue = l.queue[1:]
		return first, nil
	case l.err != nil:
		return record{}, l.err
	}
	return l.recordReader.next()
}

func (r record) clone() record {
	r.cells = slices.Clone(r.cells)
	r.lines = slices.Clone(r.lines)
	return r
}

// ahead yields the whole rows that follow the current one, up to a limit. Next will return them all the same.
func (t *Table) ahead() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		t.latest = t.latest.clone()
		t.row = t.latest.cells
		l := &t.reader
		for i := 0; i*len(t.names) < mostCellsAhead; i++ {
			if i == len(l.queue) && !l.readAhead() {
				return
			}
			if row := l.queue[i].cells; len(row) >= len(t.names) && !yield(row) {
				return
			}
		}
	}
}

func (l *lookahead) readAhead() bool {
	var r record
	if l.err == nil {
		r, l.err = l.recordReader.next()
	}
	if l.err == nil {
		l.queue = append(l.queue, r.clone())
	}
	return l.err == nil
}
