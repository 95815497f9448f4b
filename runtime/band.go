package runtime

// Band says that query i needs only the keys from i + From up to i + To.
type Band struct {
	From, To Edge
	Grain    int // a block of queries takes whole runs of so many keys
}

// Edge is a diagonal: Plus, and a multiple of each of the net's lengths.
type Edge struct {
	Plus    int
	Lengths []int
}

func (e *Edge) in(f *Frame) int {
	edge := e.Plus
	for k, factor := range e.Lengths {
		edge += factor * f.symbols[int(FirstLength)+k]
	}
	return edge
}

// Narrow starts a turn of a loop whose last two ranges are queries and keys. It leaves those of the keys that the
// block of queries needs, and at least one, since kernels have no loops of length 0.
func (f *Frame) Narrow(b *Band) {
	queries, keys := f.blocks[f.ranges-2], &f.blocks[f.ranges-1]
	from := min(max(queries.origin+b.From.in(f), 0), keys.count-1)
	to := max(queries.origin+queries.count-1+b.To.in(f), from+1)
	from -= from % b.Grain
	to = min(ceilDiv(to, b.Grain)*b.Grain, keys.count)
	*keys = interval{from, to - from}
	f.At[f.ranges-1] = Address(from)
}
