package runtime

import (
	goruntime "runtime"
	"slices"
	"testing"
	"testing/synctest"
)

// tally counts how often each share is done.
type tally []int

func (t tally) do(share, _ int, _ *Args) { t[share]++ }

func TestSharingInAndOutOfSynctest(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(2))
	test := func(t *testing.T) {
		done := make(tally, workers.count+2) // more shares than the workers so far can take
		share(done, len(done), nil)
		if slices.Min(done) != 1 || slices.Max(done) != 1 {
			t.Errorf("the shares were done %v times", done)
		}
	}
	for range 2 {
		synctest.Test(t, test)
		test(t)
	}
}
