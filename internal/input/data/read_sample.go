package data

import "math/rand/v2"

// Sample reads all rows, and returns at most some of them in an order that is random, but always the same.
// Files are often sorted, so their first rows would not do.
func (r *Reader) Sample(rows int) (Set, error) {
	random := rand.New(rand.NewPCG(1, 1))
	var kept []Set // a reservoir of single rows
	seen := 0
	for chunk, err := range r.Chunks() {
		if err != nil {
			return nil, err
		}
		for row := range chunk.Rows() {
			seen++
			place := random.IntN(seen)
			if seen <= rows {
				kept = append(kept, nil)
				kept[seen-1] = kept[place]
			}
			if place < rows {
				kept[place] = chunk.Pick([]int{row})
			}
		}
	}
	var sample Set
	for _, row := range kept {
		sample = sample.Append(row)
	}
	return sample, nil
}
