package runtime

import (
	"cmp"
	"math"
	"slices"
)

// Split holds out about a fraction of some rows, so that they are as new to a net as the rows that it will meet in use.
// Each row has a time, a group or both; the other slice is nil.
//
// Rows of one group stay together or, without groups, rows of one time. The latest are held out, where a group counts
// from its first row; groups that time does not tell apart go in a fixed random order. So a smaller fraction holds out
// part of what a larger one does. Both results are in rising order, and heldOut is empty only if no row can be parted from the rest.
func Split(fraction float64, times, groups []int64) (kept, heldOut []int32) {
	turns := turnsOf(times, groups)
	sorted := slices.Clone(turns)
	slices.SortFunc(sorted, turn.compare)

	wanted := fraction * float64(len(turns))
	miss := func(count int) float64 { return math.Abs(float64(count) - wanted) }
	count := 0
	for i := 1; i < len(sorted); i++ {
		if sorted[i] != sorted[i-1] && (count == 0 || miss(i) < miss(count)) {
			count = i
		}
	}
	for row, t := range turns {
		if t.compare(sorted[count]) < 0 {
			heldOut = append(heldOut, int32(row))
		} else {
			kept = append(kept, int32(row))
		}
	}
	return kept, heldOut
}

// turn says how soon a row is held out. Rows that stay together have the same.
type turn struct {
	time int64
	lot  uint64
}

func (t turn) compare(other turn) int {
	return cmp.Or(cmp.Compare(other.time, t.time), cmp.Compare(t.lot, other.lot))
}

func turnsOf(times, groups []int64) []turn {
	turns := make([]turn, max(len(times), len(groups)))
	for row, time := range times {
		turns[row].time = time
	}
	starts := map[int64]int64{}
	for row, group := range groups {
		if start, isKnown := starts[group]; !isKnown || turns[row].time < start {
			starts[group] = turns[row].time
		}
	}
	for row, group := range groups {
		turns[row] = turn{starts[group], mix(uint64(group))}
	}
	return turns
}
