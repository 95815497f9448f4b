package runtime

// briefing is what a frame's helpers start from, and the frame itself goes on to change.
type briefing struct {
	cursor  cursor
	symbols []int
}

// enlist readies frames for some more threads. Each of those fills in its own, so the caller's work does not grow with them.
func (f *Frame) enlist(count int) {
	if count == 0 {
		return
	}
	for len(f.helpers) < count {
		f.helpers = append(f.helpers, &Frame{allowance: allowance{threads: 1}, symbols: make([]int, len(f.symbols))})
	}
	f.briefing = briefing{f.cursor, append(f.briefing.symbols[:0], f.symbols...)}
}

// helper returns the frame for a part, from 1. It is on f's memory, but for what the loops that it may enter keep private.
func (f *Frame) helper(part int) *Frame {
	h := f.helpers[part-1]
	h.program = f.program
	h.regions = f.regions
	h.weights = f.weights
	h.capacity = f.capacity
	h.cursor = f.briefing.cursor
	copy(h.symbols, f.briefing.symbols)
	h.reserve(InnerPrivate, f.program.InnerPrivate)
	if h.depth == 0 {
		h.reserve(Private, f.program.Private)
	}
	return h
}
