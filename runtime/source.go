package runtime

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Source is examples that need not all be in memory.
type Source[T any] interface {
	Len() int
	Read(rows []int, into []T) error
}

// Slice is a Source in memory.
type Slice[T any] []T

// Len implements Source.
func (s Slice[T]) Len() int { return len(s) }

// Read implements Source.
func (s Slice[T]) Read(rows []int, into []T) error {
	for i, row := range rows {
		into[i] = s[row]
	}
	return nil
}

// Unvarying says that a row is the same whenever it is read, so that a trainer may keep a copy.
func (Slice[T]) Unvarying() {}

// Examples is a Source of any type.
type Examples struct {
	count, blockRows int
	isUnvarying      bool
	newBlock         func() block
	blocks           [2]block // one is read while the other is used
}

// block is the examples of some batches in a row.
type block struct {
	read    func(rows []int) (Records, error) // into memory of its own
	rows    []int
	records Records
	parts   []part
	err     error
}

// part is the share of a batch that falls to this process.
type part struct {
	Records
	rows   []int   // the Source's numbers for its examples
	whole  int     // how many examples all processes have together
	weight float32 // the fraction of those that it stands for
}

// From returns the examples of a source, each of which holds at most some numbers.
func From[T any](source Source[T], numbers int) *Examples {
	// A block is large enough to be worth a goroutine, and small enough for the last level of the cache.
	const mostRows, mostBytes = 32 << 10, 2 << 20
	e := &Examples{count: source.Len(), blockRows: min(mostRows, 1+mostBytes/floatBytes/max(numbers, 1))}
	_, e.isUnvarying = source.(interface{ Unvarying() })
	e.newBlock = func() block {
		var buffer []T
		return block{read: func(rows []int) (Records, error) {
			buffer = slices.Grow(buffer[:0], len(rows))[:len(rows)]
			return All(buffer), source.Read(rows, buffer)
		}}
	}
	e.blocks = [2]block{e.newBlock(), e.newBlock()}
	return e
}

func (e *Examples) check() error {
	switch {
	case e.count <= 0:
		return errNoExamples
	case e.count > math.MaxInt32:
		return fmt.Errorf("there are %d examples, but the limit is %d", e.count, math.MaxInt32)
	}
	return nil
}

// inBlocks is the division for work that takes any number of rows at once.
func (e *Examples) inBlocks() division { return division{size: e.blockRows, ranks: 1} }

// each visits the batches of some rows, and meanwhile reads those that follow.
func (e *Examples) each(rows []int32, d division, visit func(*part) error) error {
	current, next := &e.blocks[0], &e.blocks[1]
	rows = current.fill(rows, d, e.blockRows)
	for len(rows) > 0 && current.err == nil {
		rest := make(chan []int32, 1) // so that the reader ends even if visit panics
		go func(b *block, rows []int32) { rest <- b.fill(rows, d, e.blockRows) }(next, rows)
		err := current.each(visit)
		rows = <-rest
		if err != nil {
			return err
		}
		current, next = next, current
	}
	return current.each(visit)
}

// fill reads the first batches of some rows until it has enough, and returns the other rows.
func (b *block) fill(rows []int32, d division, enough int) []int32 {
	b.rows, b.parts = b.rows[:0], b.parts[:0]
	for len(rows) > 0 && len(b.rows) < enough {
		whole := d.size
		if len(rows) < d.size+d.least {
			whole = len(rows)
		}
		d.shuffler.draw(rows, whole)
		first, end := 0, whole
		if d.ranks > 1 {
			first, end = whole*d.rank/d.ranks, whole*(d.rank+1)/d.ranks
		}
		own := rows[first:max(end, first+1)] // a process that is left without an example takes one that weighs nothing
		for _, row := range own {
			b.rows = append(b.rows, int(row))
		}
		b.parts = append(b.parts, part{rows: b.rows[len(b.rows)-len(own):], whole: whole, weight: float32(end-first) / float32(whole)})
		rows = rows[whole:]
	}
	b.records, b.err = b.read(b.rows)
	return rows
}

func (b *block) each(visit func(*part) error) error {
	if b.err != nil {
		return b.err
	}
	for i, first := 0, 0; i < len(b.parts); i++ {
		p := &b.parts[i]
		p.Records = b.records.slice(first, len(p.rows))
		if err := visit(p); err != nil {
			return renumbered(err, func(i int) int { return p.rows[i] })
		}
		first += len(p.rows)
	}
	return nil
}

// LossFrom is Loss for a Source.
func (m *Model) LossFrom(p *Program, examples *Examples) (float32, error) {
	if err := examples.check(); err != nil {
		return 0, err
	}
	return examples.meanLoss(examples.allRows(), func(some *part) (float32, error) { return m.Loss(p, some.Records) })
}

func (e *Examples) allRows() []int32 {
	rows := make([]int32, e.count)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func (e *Examples) meanLoss(rows []int32, lossOf func(*part) (float32, error)) (float32, error) {
	total := 0.0
	err := e.each(rows, e.inBlocks(), func(p *part) error {
		loss, err := lossOf(p)
		total += float64(loss) * float64(p.whole)
		return err
	})
	return float32(total / float64(len(rows))), err
}

// renumbered has an error about one of a few examples call it by its number among all.
func renumbered(err error, number func(int) int) error {
	var bad *exampleError
	if errors.As(err, &bad) {
		bad.number = number(bad.number)
	}
	return err
}
