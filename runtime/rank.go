package runtime

import (
	"cmp"
	"math"
	"unsafe"
)

// Ranking describes rows of keys, each of which gives the positions of its Count greatest.
type Ranking struct {
	Length int // of a row, unless that is a Symbol
	Symbol Symbol
	Count  int
	Rows   []RankedRows

	// These are for Suppress.
	Box     int     // the bytes from one to the next
	Overlap float32 // the most that a box may share with a better one, over their union
}

// RankedRows is an axis of rows, with the bytes by which it moves each operand.
type RankedRows struct {
	Length              int
	Symbol              Symbol
	Keys, Result, Boxes int
}

func (f *Frame) lengthOf(fixed int, s Symbol) int {
	if s == 0 {
		return fixed
	}
	return f.symbols[s]
}

func (r *Ranking) rows(f *Frame) int {
	count := 1
	for _, axis := range r.Rows {
		count *= f.lengthOf(axis.Length, axis.Symbol)
	}
	return count
}

// rankedRow returns the keys and the result of a row, and how far on its boxes are.
func rankedRow[T any](f *Frame, r *Ranking, row int, keys, result Address) (_ []T, _ []int32, boxes int) {
	from, to := f.pointer(keys), f.pointer(result)
	for _, axis := range r.Rows {
		length := f.lengthOf(axis.Length, axis.Symbol)
		from = unsafe.Add(from, row%length*axis.Keys)
		to = unsafe.Add(to, row%length*axis.Result)
		boxes += row % length * axis.Boxes
		row /= length
	}
	return unsafe.Slice((*T)(from), f.lengthOf(r.Length, r.Symbol)), unsafe.Slice((*int32)(to), r.Count), boxes
}

// Rank writes the positions of each row's greatest keys, the greatest first. It takes time n log Count, and no other memory.
func Rank[T cmp.Ordered](f *Frame, r *Ranking, keys, result Address) {
	for row := range r.rows(f) {
		values, order, _ := rankedRow[T](f, r, row, keys, result)
		rankRow(values, order)
	}
	f.watch.lap()
}

func rankRow[T cmp.Ordered](keys []T, order []int32) {
	clear(order)
	best := positionHeap[T]{keys: keys, items: order[:min(len(order), len(keys))], hasLastOnTop: true}
	for i := range best.items {
		best.items[i] = int32(i)
	}
	best.arrange()
	least := keys[best.items[0]]
	for i := len(best.items); i < len(keys); i++ {
		if keys[i] <= least || !outranks(keys, int32(i), best.items[0]) { // the first test is the quick one, but NaN fails it
			continue
		}
		best.items[0] = int32(i)
		best.sink(0)
		least = keys[best.items[0]]
	}
	for end := len(best.items) - 1; end > 0; end-- {
		order[end] = best.pop()
	}
}

// RankBytes is Rank by counting, in linear time.
func RankBytes(f *Frame, r *Ranking, keys, result Address) {
	for row := range r.rows(f) {
		values, order, _ := rankedRow[uint8](f, r, row, keys, result)
		clear(order)
		var next [math.MaxUint8 + 1]int
		for _, key := range values {
			next[key]++
		}
		for key, ahead := math.MaxUint8, 0; key >= 0; key-- {
			next[key], ahead = ahead, ahead+next[key]
		}
		for i, key := range values {
			if next[key] < len(order) {
				order[next[key]] = int32(i)
				next[key]++
			}
		}
	}
	f.watch.lap()
}

// outranks reports whether one key comes before another: it is greater, or equal and earlier. NaN is the greatest.
func outranks[T cmp.Ordered](keys []T, i, j int32) bool {
	x, y := keys[i], keys[j]
	switch xIsNaN, yIsNaN := isUnordered(x), isUnordered(y); {
	case x > y || x < y:
		return x > y
	case xIsNaN != yIsNaN:
		return xIsNaN
	}
	return i < j
}

func isUnordered[T cmp.Ordered](x T) bool { return x != x } //nolint:gocritic // only NaN differs from itself

// positionHeap is a binary heap of positions among some keys. Package heap would allocate.
type positionHeap[T cmp.Ordered] struct {
	keys         []T
	items        []int32
	hasLastOnTop bool // in place of the one that outranks all
}

func (h *positionHeap[T]) arrange() {
	for i := len(h.items)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h *positionHeap[T]) sink(i int) {
	keys, items := h.keys, h.items
	for child := 2*i + 1; child < len(items); child = 2*i + 1 {
		if child+1 < len(items) && outranks(keys, items[child+1], items[child]) != h.hasLastOnTop {
			child++
		}
		if outranks(keys, items[child], items[i]) == h.hasLastOnTop {
			return
		}
		items[i], items[child] = items[child], items[i]
		i = child
	}
}

func (h *positionHeap[T]) pop() int32 {
	top, last := h.items[0], len(h.items)-1
	h.items[0] = h.items[last]
	h.items = h.items[:last]
	h.sink(0)
	return top
}
