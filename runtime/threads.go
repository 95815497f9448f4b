package runtime

import (
	"cmp"
	goruntime "runtime"
)

const maxThreads = 256

// task is work in shares that any thread may do.
type task interface {
	// do does one share, and reports whether there is another round, which starts when all shares are done.
	// It may use spare, which belongs to the thread.
	do(share, shares int, spare *Args) (again bool)
}

// apart keeps fields off each other's cache lines, which processors fetch in pairs.
type apart [2 * cacheLine]byte

// Cycles is the compiler's estimate of one core's time.
type Cycles float32

// workPerThread is the least that pays for bringing in another thread.
const workPerThread Cycles = 12_500

// threads returns how many threads some work pays for.
func (c Cycles) threads() int { return int(min(c/workPerThread, maxThreads)) }

// allowance is how many threads a call may use.
type allowance struct {
	threads int // the model's limit, or 0
	procs   int // GOMAXPROCS, or 0 until the call needs it, since reading it takes the scheduler's lock
}

func (m *Model) allowance() allowance { return allowance{threads: int(m.threads.Load())} }

func (a *allowance) cores() int {
	if a.procs == 0 {
		a.procs = goruntime.GOMAXPROCS(0)
	}
	return a.procs
}

// threadLimit returns how many threads a call may use if it has the machine to itself.
func (a *allowance) threadLimit() int {
	if a.threads == 1 {
		return 1
	}
	return min(cmp.Or(a.threads, maxThreads), a.cores(), maxThreads)
}

// freeThreads is threadLimit, less what other callers are using.
func (a *allowance) freeThreads() int { return max(a.threadLimit()/(1+int(workers.callers.Load())), 1) }

// inParts does the parts of a task side by side, so that each of their steps stays on one thread.
func (a *allowance) inParts(t task, parts int) {
	if parts == 1 {
		t.do(0, 1, nil)
		return
	}
	threads := a.threads
	a.threads = 1
	share(t, parts, a.cores(), nil)
	a.threads = threads
}

// portion returns one of some near-equal shares of a length, which start at multiples of a grain. The first is never empty.
func portion(length, grain, share, shares int) (from, to int) {
	grains := ceilDiv(length, grain)
	return min(ceilDiv(share*grains, shares)*grain, length), min(ceilDiv((share+1)*grains, shares)*grain, length)
}
