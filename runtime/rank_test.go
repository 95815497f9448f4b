package runtime

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankRowIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for length := 1; length < 70; length++ {
		keys, want := make([]float32, length), make([]int32, length)
		for i := range keys {
			keys[i] = []float32{-1, 0, 1, 2, float32(math.Inf(1)), float32(math.NaN())}[random.IntN(6)]
			want[i] = int32(i)
		}
		slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(-keys[i], -keys[j]) }) // which puts NaN first
		got := make([]int32, 1+random.IntN(length))
		if rankRow(keys, got); !slices.Equal(got, want[:len(got)]) {
			t.Errorf("%v: got %v, want %v", keys, got, want)
		}
	}
}
