package child

import (
	"io"

	"github.com/netc/netc/internal/commands/engine/wire"
)

// Set is rows of data as package wire lays them out. Each is an Input, which targets may follow to make an Example.
type Set struct {
	spool   *spool
	start   int64   // of the stored rows
	offsets []int64 // from there to each stored row and to the end; if there are just two, all rows have that size
	stored  int

	// The set has count of the picked rows from the first'th on, in their own order or in the fixed shuffle.
	picks        []int32 // nil for all that are stored
	first, count int
	isShuffled   bool
}

func (c *server) store(request wire.Request) (wire.Reply, error) {
	if request.First == 0 {
		c.sets = append(c.sets, Set{spool: &c.spool, start: c.spool.size, offsets: []int64{0}})
	}
	s := &c.sets[len(c.sets)-1]
	size := c.spool.size - s.start
	s.stored, s.count = s.stored+request.Rows, s.count+request.Rows
	for _, end := range request.Ends {
		s.offsets = append(s.offsets, size+end)
	}
	err := c.spool.add(&c.conn.Attachment, request.Scratch)
	return wire.Reply{Set: len(c.sets) - 1}, err
}

func (c *server) draw(request wire.Request) (wire.Reply, error) {
	s := c.sets[request.Set] // which, if it is a part, is shuffled already
	s.first += request.First
	s.count = request.Rows
	s.isShuffled = true
	c.sets = append(c.sets, s)
	return wire.Reply{Set: len(c.sets) - 1}, nil
}

func (c *server) pick(request wire.Request) (wire.Reply, error) {
	s := c.sets[request.Set]
	picks := make([]int32, request.Rows)
	if _, err := io.ReadFull(&c.conn.Attachment, wire.Bytes(picks)); err != nil {
		return wire.Reply{}, err
	}
	for i, row := range picks {
		picks[i] = int32(s.place(int(row)))
	}
	c.sets = append(c.sets, Set{spool: s.spool, start: s.start, offsets: s.offsets, stored: s.stored, picks: picks, count: len(picks)})
	return wire.Reply{Set: len(c.sets) - 1}, nil
}

// place returns which of the stored rows a row of the set is.
func (s *Set) place(row int) int {
	row += s.first
	switch {
	case s.picks != nil && s.isShuffled:
		return int(s.picks[shuffled(row, len(s.picks))])
	case s.picks != nil:
		return int(s.picks[row])
	case s.isShuffled:
		return shuffled(row, s.stored)
	}
	return row
}

func (s *Set) offset(stored int) int64 {
	if len(s.offsets) == 2 {
		return int64(stored) * s.offsets[1]
	}
	return s.offsets[stored]
}

// span returns where a row starts and ends in the spool.
func (s *Set) span(row int) (start, end int64) {
	row = s.place(row)
	return s.start + s.offset(row), s.start + s.offset(row+1)
}

// visit calls use with the bytes of row(0) to row(count-1).
func (s Set) visit(count int, row func(i int) int, use func(i int, raw []byte)) error {
	for i := range count {
		raw, err := s.spool.read(s.span(row(i)))
		if err != nil {
			return err
		}
		use(i, raw)
	}
	return nil
}

// fill decodes the start of each row in turn, and starts over if the set runs out.
func (s Set) fill(rows Rows) error {
	return s.visit(rows.len(), func(i int) int { return i % s.count }, func(i int, raw []byte) { rows.decode(i, raw) })
}
