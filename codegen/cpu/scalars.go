package cpu

import (
	"cmp"
	"slices"

	"github.com/netc/netc/codegen/vector"
)

// scalar is a pointer or a loop's counter.
type scalar struct {
	isCounter bool
	number    int
}

// presentMark counts the elements before the one that an EachMark has come to.
var presentMark = scalar{true, none}

// rankScalars returns a function's scalars, those that its inner loops use first.
func rankScalars(f *vector.Func) []scalar {
	weights, weight := map[scalar]float64{}, 1.0
	var scalars []scalar
	count := func(s scalar) {
		if weights[s] == 0 {
			scalars = append(scalars, s)
		}
		weights[s] += weight
	}
	for i := range f.Body {
		in := &f.Body[i]
		for _, pointer := range in.Pointers() {
			count(scalar{false, pointer})
		}
		switch in.Op {
		case vector.Loop:
			weight *= 8
		case vector.End:
			count(scalar{true, in.Counter})
			weight /= 8
		case vector.EachMark:
			weight *= 8
		case vector.EndMarks:
			count(scalar{true, in.Counter})
			count(presentMark)
			weight /= 8
		case vector.Mark, vector.LoadMarks, vector.CopyMarks:
			count(scalar{true, in.Counter})
		}
	}
	slices.SortStableFunc(scalars, func(a, b scalar) int { return cmp.Compare(weights[b], weights[a]) })
	return scalars
}
