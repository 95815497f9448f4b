package runtime

import (
	"cmp"
	"math"
	goruntime "runtime"
	"sync/atomic"
	"time"
)

// Cycles is the compiler's estimate of one core's time.
type Cycles float32

// threads returns how many threads some work pays for.
func (c Cycles) threads() int { return int(min(c/workPerThread, 1<<20)) }

const (
	// workPerThread is the least that pays for bringing in another thread.
	workPerThread Cycles = 12_500

	// patience is how long a worker waits for the next task before it sleeps. It spans the gaps
	// between the steps of one call, since waking takes longer than most steps do.
	patience = 100 * time.Microsecond
)

// task is work in shares that any thread may do.
type task interface {
	// do does one share. It may use spare, which belongs to the thread.
	do(share, shares int, spare *Args)
}

// workers is the pool of threads that all models share. It serves one caller at a time; others work alone.
var workers struct {
	callers atomic.Int32 // how many goroutines are in a task that is large enough to share
	taken   atomic.Bool

	// These belong to the caller that has taken the pool. Workers read them only while they hold a share.
	task   task
	shares int
	count  int

	_          [cacheLine]byte
	unclaimed  atomic.Int32
	unfinished atomic.Int32
	sleepers   atomic.Int32
}

// wake rouses a sleeping worker.
var wake = make(chan struct{}, 1024)

var programStart = time.Now()

// isInBubble reports whether the caller runs under testing/synctest, whose clock starts in the year 2000.
// A worker that started there would keep the test from ending.
func isInBubble() bool { return time.Now().Before(programStart) }

// threadLimit returns how many threads a frame may use if it has the machine to itself.
func (f *Frame) threadLimit() int {
	if f.threads == 1 {
		return 1
	}
	return min(cmp.Or(f.threads, math.MaxInt), goruntime.GOMAXPROCS(0))
}

// freeThreads is threadLimit, less what other callers are using.
func (f *Frame) freeThreads() int { return max(f.threadLimit()/(1+int(workers.callers.Load())), 1) }

// share does all the shares of a task, on as many threads if the pool is free.
// No worker touches the task after it returns.
func share(t task, shares int, spare *Args) {
	callers := int(workers.callers.Add(1))
	defer workers.callers.Add(-1)
	if shares == 1 || callers >= goruntime.GOMAXPROCS(0) || !workers.taken.CompareAndSwap(false, true) {
		for i := range shares {
			t.do(i, shares, spare)
		}
		return
	}
	for ; workers.count < shares-1 && !isInBubble(); workers.count++ {
		go serve()
	}
	workers.task, workers.shares = t, shares
	workers.unfinished.Store(int32(shares - 1))
	workers.unclaimed.Store(int32(shares - 1))
	for woken := 1; woken < shares && takeOne(&workers.sleepers) > 0; woken++ {
		wake <- struct{}{}
	}

	t.do(0, shares, spare)
	for help(spare) {
	}
	for spins := 1; workers.unfinished.Load() > 0; spins++ {
		if spins%4096 == 0 {
			goruntime.Gosched()
		}
	}
	workers.task = nil
	workers.taken.Store(false)
}

// takeOne decrements a counter unless it is 0, and returns what it was.
func takeOne(counter *atomic.Int32) int {
	for {
		if n := counter.Load(); n == 0 || counter.CompareAndSwap(n, n-1) {
			return int(n)
		}
	}
}

// help does a share of the present task if one is left.
func help(spare *Args) bool {
	claimed := takeOne(&workers.unclaimed)
	if claimed > 0 {
		workers.task.do(claimed, workers.shares, spare)
		workers.unfinished.Add(-1)
	}
	return claimed > 0
}

// serve is a worker. It never ends.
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
		workers.sleepers.Add(1)
		<-wake
	}
}
