package runtime

import (
	goruntime "runtime"
	"sync/atomic"
	"time"
)

// This file is the pool of threads that all models share. It serves one caller at a time; others work alone.
// Each share of a task has a slot, and each worker a slot of its own, so a share finds in its core's cache what
// it left there. No line of memory is written by all threads, and a thread that has finished takes any share that is
// still unclaimed, so nobody waits for a worker that is asleep or has lost its core.

// patience is how long a worker waits for the next task before it sleeps. It spans the gaps
// between the steps of one call, since waking takes longer than most steps do.
const patience = 100 * time.Microsecond

// round counts the rounds of all tasks in its upper bits, and has the number of shares in the rest.
type round uint64

const nextRound round = 2 * maxThreads

func (r round) shares() int { return int(r % nextRound) }

// slot holds the latest rounds in which a share was claimed and done. Threads wait on one line and claim on another,
// which so stays in its owner's cache.
type slot struct {
	claimed atomic.Uint64
	_       apart
	done    atomic.Uint64
	_       apart

	isAsleep atomic.Bool
	alarm    chan struct{}
	_        apart
}

var workers struct {
	callers atomic.Int32 // how many goroutines are in a task that is large enough to share
	taken   atomic.Bool

	// These belong to the caller that has taken the pool.
	count int
	last  round
	_     apart

	task   task // a worker reads it only while it holds a share
	latest atomic.Uint64
	_      apart

	slots [maxThreads]slot // the first is the caller's
}

var programStart = time.Now()

// isInBubble reports whether the caller runs under testing/synctest, whose clock starts in the year 2000.
// A worker that started there would keep the test from ending.
func isInBubble() bool { return time.Now().Before(programStart) }

// share does all the shares of a task, on as many threads if the pool is free and other callers leave some of the cores.
// No worker touches the task after it returns.
func share(t task, shares, cores int, spare *Args) {
	callers := int(workers.callers.Add(1))
	defer workers.callers.Add(-1)
	if shares == 1 || callers >= cores || !workers.taken.CompareAndSwap(false, true) {
		for again := true; again; {
			for i := range shares {
				again = t.do(i, shares, spare)
			}
		}
		return
	}
	for workers.count < shares-1 && !isInBubble() {
		workers.count++
		workers.slots[workers.count].alarm = make(chan struct{}, 1)
		go serve(workers.count)
	}
	r := workers.last/nextRound*nextRound + round(shares)
	workers.task = t
	for again, isAttended := true, false; again; {
		r += nextRound
		if !isAttended { // workers that keep up go on by themselves
			workers.latest.Store(uint64(r))
			r.wake(0)
		}
		again = t.do(0, shares, spare)
		workers.slots[0].done.Store(uint64(r))
		isAttended = r.finish(0, spare)
	}
	workers.last = r
	workers.task = nil
	workers.taken.Store(false)
}

// wake rouses the two workers that a slot answers for, and those rouse the rest.
func (r round) wake(own int) {
	for i := 2*own + 1; i < min(2*own+3, r.shares()); i++ {
		if s := &workers.slots[i]; s.isAsleep.Load() && s.isAsleep.Swap(false) {
			s.alarm <- struct{}{}
		}
	}
}

// try does a share unless another thread has claimed it. It reports whether it did, and another round follows.
func (r round) try(share int, spare *Args) (again bool) {
	s := &workers.slots[share]
	if was := s.claimed.Load(); was >= uint64(r) || !s.claimed.CompareAndSwap(was, uint64(r)) {
		return false
	}
	again = workers.task.do(share, r.shares(), spare)
	s.done.Store(uint64(r))
	return again
}

// finish waits for the workers' shares, and after a moment does those that are unclaimed. It reports whether all came at once.
func (r round) finish(own int, spare *Args) (isPrompt bool) {
	const grace = spinsPerYield / 8
	others, pending := r.shares()-1, 1
	for spins := 0; pending <= others && spins < grace; {
		if r.isDone(pending) {
			pending++
		} else {
			pause()
			spins++
		}
	}
	if pending > others {
		return true
	}
	for i := range others {
		r.try(1+(own+i)%others, spare)
	}
	for ; pending <= others; pending++ {
		r.await(pending)
	}
	return false
}

func (r round) isDone(share int) bool { return workers.slots[share].done.Load() >= uint64(r) }

func (r round) await(share int) {
	for spins := 1; !r.isDone(share); spins++ {
		pause()
		if spins%spinsPerYield == 0 {
			goruntime.Gosched()
		}
	}
}

// serve is a worker. It never ends.
func serve(own int) {
	args := new(Args)
	for r := round(0); ; {
		r = r.successor(own, args)
		r.wake(own)
		for r.try(own, args) {
			r.finish(own, args)
			r.await(0)
			r += nextRound
		}
		r.finish(own, args)
	}
}

// successor waits for a later round that has a share for a worker.
func (r round) successor(own int, args *Args) round {
	var idleSince time.Time
	for spins := 1; ; spins++ {
		if latest := round(workers.latest.Load()); latest > r && own < latest.shares() {
			return latest
		}
		switch {
		case spins%spinsPerYield != 0:
			pause()
		case idleSince.IsZero():
			idleSince = time.Now()
		case time.Since(idleSince) < patience:
			goruntime.Gosched()
		default:
			*args = Args{} // a sleeper must not keep a model's memory alive
			workers.slots[own].isAsleep.Store(true)
			<-workers.slots[own].alarm
			idleSince = time.Time{}
		}
	}
}
