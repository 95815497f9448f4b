package holdout

import (
	"slices"
	"testing"
)

func TestNoKeptTargetLiesInTheHeldOutTime(t *testing.T) {
	times := placesInGroups([]int64{0, 0, 0, 0, 0, 1, 1, 1, 1}, 9)
	kept := purge([]int32{0, 1, 2, 3, 5, 6, 7}, []int32{4, 8}, times, 3)
	if want := []int32{0, 1, 5}; !slices.Equal(kept, want) {
		t.Errorf("kept the rows %v of the times %v, want %v", kept, times, want)
	}
}
