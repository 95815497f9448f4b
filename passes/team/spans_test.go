package team

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// mask returns a set of bytes below 64 as bits.
func mask(s spans) (bits uint64) {
	for _, run := range s {
		bits |= (1<<run.len() - 1) << run.start
	}
	return bits
}

func TestSpansAreSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() spans {
		all := make([]span, random.IntN(5))
		for i := range all {
			start := 12 + random.IntN(24)
			all[i] = span{start, start + 1 + random.IntN(4)}
		}
		return merged(all)
	}
	for range 2000 {
		a, b, stride := some(), some(), random.IntN(9)-4
		var swept uint64
		for i := 1; i < 4; i++ {
			swept |= mask(a) >> 12 << (12 + i*stride)
		}
		got := []uint64{mask(a.union(b)), mask(a.intersection(b)), mask(a.without(b)), mask(a.swept(span{1, 4}, stride, 0))}
		if want := []uint64{mask(a) | mask(b), mask(a) & mask(b), mask(a) &^ mask(b), swept}; !slices.Equal(got, want) {
			t.Fatalf("%v and %v with a stride of %d give %x, and not %x", a, b, stride, got, want)
		}
	}
}
