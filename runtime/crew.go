package runtime

import (
	goruntime "runtime"
	"sync/atomic"
	"time"
)

const (
	// workPerThread is the least that pays for bringing in another thread, in multiply-adds.
	workPerThread = 400_000

	// patience is how long a worker waits for the next job before it sleeps. It spans the gaps
	// between the steps of one call, since waking takes longer than most steps do.
	patience = 100 * time.Microsecond
)

// crew is the workers that all models share. It serves one caller at a time; others work alone.
var crew struct {
	callers atomic.Int32 // how many goroutines are in a job that is large enough to share
	taken   atomic.Bool

	// These belong to the caller that has taken the crew. Workers read them only while they hold a share.
	job     *job
	args    *Args
	shares  int
	workers int
	wake    chan struct{}

	_          [64]byte
	unclaimed  atomic.Int32
	unfinished atomic.Int32
	sleepers   atomic.Int32
}

// share runs a job on up to limit threads, or as many as the cores allow if limit is 0.
// No worker touches the job after it returns.
func share(j *job, args *Args, work int64, limit int) {
	callers := int(crew.callers.Add(1))
	defer crew.callers.Add(-1)
	shares := int(min(int64(goruntime.GOMAXPROCS(0)/callers), int64(j.tasks), work/workPerThread))
	if limit > 0 {
		shares = min(shares, limit)
	}
	if shares < 2 || !crew.taken.CompareAndSwap(false, true) {
		j.run(args, 0, 1)
		return
	}
	if crew.wake == nil {
		crew.wake = make(chan struct{}, 1024)
	}
	for ; crew.workers < shares-1; crew.workers++ {
		go serve()
	}
	crew.job, crew.args, crew.shares = j, args, shares
	crew.unfinished.Store(int32(shares - 1))
	crew.unclaimed.Store(int32(shares - 1))
	for woken := 1; woken < shares && takeOne(&crew.sleepers) > 0; woken++ {
		crew.wake <- struct{}{}
	}

	j.run(args, 0, shares)
	for help(args) {
	}
	for spins := 1; crew.unfinished.Load() > 0; spins++ {
		if spins%4096 == 0 {
			goruntime.Gosched()
		}
	}
	crew.job, crew.args = nil, nil
	crew.taken.Store(false)
}

// takeOne decrements a counter unless it is 0, and returns what it was.
func takeOne(counter *atomic.Int32) int {
	for {
		if n := counter.Load(); n == 0 || counter.CompareAndSwap(n, n-1) {
			return int(n)
		}
	}
}

// help does a share of the present job if one is left.
func help(args *Args) bool {
	claimed := takeOne(&crew.unclaimed)
	if claimed == 0 {
		return false
	}
	if args != crew.args {
		args.Pointers = crew.args.Pointers
	}
	crew.job.run(args, claimed, crew.shares)
	crew.unfinished.Add(-1)
	return true
}

func serve() {
	args := new(Args)
	for {
		idleSince := time.Now()
		for spins := 1; ; spins++ {
			if help(args) {
				idleSince = time.Now()
			} else if spins%1024 == 0 {
				if time.Since(idleSince) > patience {
					break
				}
				goruntime.Gosched()
			}
		}
		*args = Args{} // a sleeper must not keep a model's memory alive
		crew.sleepers.Add(1)
		<-crew.wake
	}
}
