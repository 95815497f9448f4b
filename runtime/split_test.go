package runtime

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, test := range []struct {
		name          string
		fraction      float64
		times, groups []int64
		want          []int32
	}{
		{"the latest", 0.4, []int64{5, 1, 4, -2, 3}, nil, []int32{0, 2}},
		{"equal times stay together", 0.4, []int64{2, 2, 1, 2, 0}, nil, []int32{0, 1, 3}},
		{"at least one", 0.01, []int64{1, 3, 2}, nil, []int32{1}},
		{"never all", 0.99, []int64{1, 3, 2}, nil, []int32{1, 2}},
		{"the group that starts last", 0.4, []int64{1, 9, 3, 4, 2}, []int64{7, 7, 8, 8, 9}, []int32{2, 3}},
		{"one time", 0.5, []int64{1, 1, 1}, nil, nil},
		{"one group", 0.5, []int64{1, 2, 3}, []int64{4, 4, 4}, nil},
	} {
		kept, heldOut := Split(test.fraction, test.times, test.groups)
		if !slices.Equal(heldOut, test.want) || len(kept)+len(heldOut) != len(test.times) {
			t.Errorf("%s: kept %v and held out %v, want %v", test.name, kept, heldOut, test.want)
		}
	}
}

func TestSplitKeepsGroupsWholeAndNested(t *testing.T) {
	random, groups := rand.New(rand.NewPCG(1, 2)), make([]int64, 1000)
	for row := range groups {
		groups[row] = random.Int64N(200)
	}
	var smaller []int32
	for _, fraction := range []float64{0.1, 0.2, 0.5} {
		kept, heldOut := Split(fraction, nil, groups)
		if miss := float64(len(heldOut)) - 1000*fraction; max(miss, -miss) > 10 {
			t.Errorf("%v of 1000 rows is %d", fraction, len(heldOut))
		}
		isHeldOut := map[int64]bool{}
		for _, row := range heldOut {
			isHeldOut[groups[row]] = true
		}
		if slices.ContainsFunc(kept, func(row int32) bool { return isHeldOut[groups[row]] }) {
			t.Errorf("at %v a group is on both sides", fraction)
		}
		if slices.ContainsFunc(smaller, func(row int32) bool { return !isHeldOut[groups[row]] }) {
			t.Errorf("at %v a row is kept that a smaller fraction holds out", fraction)
		}
		smaller = heldOut
	}
}
