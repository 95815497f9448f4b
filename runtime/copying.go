package runtime

import "unsafe"

// manyWords is the least that is worth a thread's copying.
const manyWords = 32 << 10

// copying is rows of some words each. The strides are in bytes.
type copying struct {
	to, from             unsafe.Pointer
	toStride, fromStride int
	rows, words          int
}

// copy shares a large copy among threads, unless one side of it may move.
func (f *Frame) copy(c copying) {
	parts := c.rows * c.words / manyWords
	if parts < 2 || f.threads == 1 || !staysPut(c.to) || !staysPut(c.from) {
		copyRows(c.to, c.toStride, c.from, c.fromStride, c.rows, c.words)
		return
	}
	f.copying = copying{lend(c.to), lend(c.from), c.toStride, c.fromStride, c.rows, c.words}
	f.inParts(&f.copying, min(parts, f.freeThreads()))
	f.copying = copying{}
}

func (c *copying) do(share, shares int, _ *Args) (again bool) {
	if c.rows < shares {
		first, end := portion(c.words, cacheLine/wordBytes, share, shares)
		copyRows(unsafe.Add(c.to, first*wordBytes), c.toStride, unsafe.Add(c.from, first*wordBytes), c.fromStride, c.rows, end-first)
		return false
	}
	first, end := portion(c.rows, 1, share, shares)
	copyRows(unsafe.Add(c.to, first*c.toStride), c.toStride, unsafe.Add(c.from, first*c.fromStride), c.fromStride, end-first, c.words)
	return false
}
