package child

import (
	"reflect"
	"unsafe"
)

// Source is a generated Source.
type Source[Example any] interface {
	Len() int
	Read(rows []int, into []Example) error
}

// SourceOf returns a set for a trainer to read.
func SourceOf[Example any](s Set) Source[Example] {
	t := reflect.TypeFor[Example]()
	isInMemory := s.start+s.offset(s.stored) <= int64(len(s.spool.memory))
	if !isPlain(t) || !isInMemory || s.start%int64(t.Align()) != 0 {
		return spooled[Example]{s}
	}
	return &resident[Example]{Set: s, all: unsafe.Slice((*Example)(unsafe.Pointer(&s.spool.memory[s.start])), s.stored)}
}

// Len returns the number of rows.
func (s Set) Len() int { return s.count }

// Unvarying lets a GPU keep the rows.
func (Set) Unvarying() {}

// spooled is a set whose rows must be decoded, or read from disk.
type spooled[Example any] struct{ Set }

func (s spooled[Example]) Read(rows []int, into []Example) error {
	examples := RowsOf(into)
	return s.visit(len(rows), func(i int) int { return rows[i] }, func(i int, raw []byte) { examples.decode(i, raw) })
}

// resident is a set whose rows lie in memory just as Go holds them. For a small net, waiting for each row in turn
// would take longer than the steps do; a loop that only copies lets the processor fetch many at once.
type resident[Example any] struct {
	Set
	all    []Example
	places []int
}

func (r *resident[Example]) Read(rows []int, into []Example) error {
	if r.isShuffled || r.picks != nil {
		r.places = r.places[:0]
		for _, row := range rows {
			r.places = append(r.places, r.place(row))
		}
		rows = r.places
	}
	for i, row := range rows {
		into[i] = r.all[row]
	}
	return nil
}
