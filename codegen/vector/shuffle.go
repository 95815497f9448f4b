package vector

// blockLanes is the lanes of a block of 128 bits. The zips work within each block, and EvenBlocks and OddBlocks move whole ones.
const blockLanes = 4

// Transpose returns the columns of a square of Lanes vectors.
func (b *Builder) Transpose(rows []Value) []Value {
	blocks := b.Lanes / blockLanes
	columns := make([]Value, b.Lanes)
	var within [blockLanes][]Value // within[c][g] is column c of each 4×4 block of the g'th four rows
	for g := range blocks {
		r := rows[blockLanes*g:]
		for half, zip := range []Op{ZipLow, ZipHigh} {
			upper, lower := b.Do(zip, r[0], r[1]), b.Do(zip, r[2], r[3])
			within[2*half] = append(within[2*half], b.Do(ZipLowPairs, upper, lower))
			within[2*half+1] = append(within[2*half+1], b.Do(ZipHighPairs, upper, lower))
		}
	}
	for c, vectors := range within {
		for width := 1; width < blocks; width *= 2 {
			next := make([]Value, blocks)
			for i := range blocks / 2 {
				next[i] = b.Do(EvenBlocks, vectors[2*i], vectors[2*i+1])
				next[i+blocks/2] = b.Do(OddBlocks, vectors[2*i], vectors[2*i+1])
			}
			vectors = next
		}
		for block, column := range vectors {
			columns[blockLanes*block+c] = column
		}
	}
	return columns
}

// Across combines all lanes of x and returns the result in every lane.
func (b *Builder) Across(x Value, combine func(x, y Value) Value) Value {
	if b.Lanes == 1 {
		return x
	}
	for lanes := b.Lanes; lanes > blockLanes; lanes /= 2 {
		x = combine(b.Do(EvenBlocks, x, x), b.Do(OddBlocks, x, x))
	}
	x = combine(b.Do(ZipLow, x, x), b.Do(ZipHigh, x, x))
	return combine(b.Do(ZipLowPairs, x, x), b.Do(ZipHighPairs, x, x))
}

// KeepLanes returns the first lanes of x, and other in the rest.
func (b *Builder) KeepLanes(x Value, lanes int, other Value) Value {
	if lanes == b.Lanes {
		return x
	}
	return b.Do(IfIntLess, b.Ramp(1), b.Int(int32(lanes)), x, other)
}

// ZeroBeyond is KeepLanes with zeros, which a load of those lanes has already.
func (b *Builder) ZeroBeyond(x Value, lanes int) Value {
	if in := b.definition(x); in.Op == Load && in.Lanes == lanes && lanes > 1 {
		return x
	}
	return b.KeepLanes(x, lanes, b.Float(0))
}

// EvenLanes returns the even lanes of x, and then those of y.
func (b *Builder) EvenLanes(x, y Value) Value {
	if b.Lanes > blockLanes {
		x, y = b.Do(EvenBlocks, x, y), b.Do(OddBlocks, x, y)
	}
	return b.Do(ZipLow, b.Do(ZipLow, x, y), b.Do(ZipHigh, x, y))
}

// Interleave returns the lanes of x and y in turn, as two vectors.
func (b *Builder) Interleave(x, y Value) (low, high Value) {
	low, high = b.Do(ZipLow, x, y), b.Do(ZipHigh, x, y)
	for lanes := b.Lanes; lanes > blockLanes; lanes /= 2 {
		low, high = b.Do(EvenBlocks, low, high), b.Do(OddBlocks, low, high)
	}
	return low, high
}

// Pick returns the element that each index names, of a table that lies in consecutive vectors.
func (b *Builder) Pick(table []Value, indices Value) Value {
	picked := b.Do(Permute, indices, table[0])
	for i, part := range table[1:] {
		picked = b.Do(IfIntLess, indices, b.Int(int32((i+1)*b.Lanes)), picked, b.Do(Permute, indices, part))
	}
	return picked
}

// FromLanes returns a vector of Lanes values, each of which fills a vector of its own.
func (b *Builder) FromLanes(values []Value) Value {
	half := len(values) / 2
	switch half {
	case 1:
		return b.Do(ZipLow, values[0], values[1])
	case 2:
		return b.Do(ZipLowPairs, b.FromLanes(values[:half]), b.FromLanes(values[half:]))
	}
	return b.Do(EvenBlocks, b.FromLanes(values[:half]), b.FromLanes(values[half:]))
}
