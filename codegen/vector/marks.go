package vector

// This file visits only some of a run of elements, on an ISA that HasMarks. A counter holds a bit for each, its mark.

// MostMarks is how many marks a counter holds.
const MostMarks = 32

// MarkNonzero gives a counter a mark for each lane of some vectors that is not zero, as NaN is not.
func (b *Builder) MarkNonzero(counter int, vectors ...Value) {
	for i, x := range vectors {
		b.Emit(Instr{Op: Mark, Args: []Value{x, b.Float(0)}, Counter: counter, Amount: i * b.Lanes})
	}
}

// ForMarks repeats a body for each mark of a counter, lowest first, and so clears them.
func (b *Builder) ForMarks(counter int, body func()) {
	b.Emit(Instr{Op: EachMark, Counter: counter})
	body()
	b.Emit(Instr{Op: EndMarks, Counter: counter})
}

// AtMark returns an address that moves on by some bytes for each element before the marked one.
func (a Address) AtMark(bytes int) Address {
	a.ByMark, a.Scale = true, bytes
	return a
}

// Local adds a pointer to bytes that last as long as the call, and start on a cache line.
func (b *Builder) Local(bytes int) int {
	b.f.Pointers = append(b.f.Pointers, Pointer{Arg: -1, Local: bytes})
	return len(b.f.Pointers) - 1
}

// NeedsMarks reports whether only an ISA that HasMarks has the instruction.
func (op Op) NeedsMarks() bool { return op == Mark || op >= LoadMarks }
