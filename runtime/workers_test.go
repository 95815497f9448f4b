package runtime

import (
	goruntime "runtime"
	"slices"
	"testing"
	"testing/synctest"
	"unsafe"
)

// tally counts how often each share is done.
type tally []int

func (t tally) do(share, _ int, _ *Args) bool {
	t[share]++
	return false
}

func TestSharingInAndOutOfSynctest(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(2))
	test := func(t *testing.T) {
		done := make(tally, workers.count+2) // more shares than the workers so far can take
		share(done, len(done), 2, nil)
		if slices.Min(done) != 1 || slices.Max(done) != 1 {
			t.Errorf("the shares were done %v times", done)
		}
	}
	for range 2 {
		synctest.Test(t, test)
		test(t)
	}
}

// relay has each share, in every round, check what all wrote in the one before.
type relay struct {
	t      *testing.T
	rounds []int    // that each share has done
	boards [2][]int // written in turn
}

func (r *relay) do(share, shares int, _ *Args) bool {
	round := r.rounds[share]
	if seen := r.boards[round%2]; slices.Min(seen) != round || slices.Max(seen) != round {
		r.t.Errorf("share %d of %d starts round %d after %v", share, shares, round, seen)
	}
	r.rounds[share]++
	r.boards[(round+1)%2][share] = round + 1
	return round+1 < 5
}

func TestRoundsFollowOneAnother(t *testing.T) {
	for _, cores := range []int{1, 2, 16} {
		before := goruntime.GOMAXPROCS(cores)
		for _, shares := range []int{2, 16, 3, 1, 7} {
			r := &relay{t, make([]int, shares), [2][]int{make([]int, shares), make([]int, shares)}}
			share(r, shares, cores, nil)
			if slices.Min(r.rounds) != 5 || slices.Max(r.rounds) != 5 {
				t.Errorf("on %d cores the shares took %v rounds", cores, r.rounds)
			}
		}
		goruntime.GOMAXPROCS(before)
	}
}

func TestOnlyTheStackMayMove(t *testing.T) {
	var local int
	if staysPut(unsafe.Pointer(&local)) {
		t.Error("a local variable is said to stay put")
	}
	if canTell := len(Targets()) > 1 && goruntime.GOARCH == "amd64"; canTell && !staysPut(unsafe.Pointer(&workers)) {
		t.Error("a global variable is said to move")
	}
}
