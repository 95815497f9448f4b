package forest

import (
	"cmp"
	"math/bits"
	"slices"
)

// Grain is how many trees one vector walks.
const Grain = 16

// interleave merges neighbouring trees level by level, so that a step reads fewer pages and cache lines.
// That lengthens the jumps, so it takes only as many trees as leave a node's fields within one integer.
func (l *Layout) interleave() {
	const wordBits = 31
	spare := wordBits - bits.Len(uint(l.Farthest())) - bits.Len(uint(len(l.Columns)-1)) - bits.Len(uint(l.MostEdges()+1))
	group := min(1<<max(spare, 0), Grain)

	order := make([]int, len(l.Slots))
	for at := range order {
		order[at] = at
	}
	slices.SortFunc(order, func(a, b int) int {
		s, t := &l.Slots[a], &l.Slots[b]
		return cmp.Or(s.Tree/group-t.Tree/group, s.level-t.level, a-b)
	})
	places := make([]int, len(order))
	for place, at := range order {
		places[at] = place
	}
	slots := make([]Slot, len(order))
	for at, slot := range l.Slots {
		slot.Jump = places[at+slot.Jump] - places[at]
		slots[places[at]] = slot
	}
	l.Slots = slots
	for i, tree := range l.Trees {
		l.Trees[i].Root = places[tree.Root]
	}
}
