package emulator

import "fmt"

// A moment counts the events that order accesses: the starts of launches and blocks, and barriers.
type moment uint64

// A thread is an index in its block, or stands for several threads that read one place.
type thread uint16

const (
	severalLanes thread = maxThreads // plus the index of their warp
	severalWarps thread = 2*maxThreads - 1
)

func (t thread) warp() thread {
	if t >= severalLanes {
		return t - severalLanes
	}
	return t / warpSize
}

// A stamp is the moment, the kind and the thread of an access.
type stamp uint64

const (
	never    stamp = 0
	inFlight stamp = 1 << 15 // a cp.async that has not been waited for
)

func newStamp(m moment, t thread) stamp { return stamp(m)<<16 | stamp(t) }

func (s stamp) moment() moment { return moment(s >> 16) }

func (s stamp) thread() thread { return thread(s % inFlight) }

// follows reports whether an earlier access is sure to be over for a thread of this warp.
// Nothing orders the blocks of one launch.
func (w *warp) follows(t thread, earlier stamp) bool {
	switch m := earlier.moment(); {
	case m < w.block.launched:
		return w.block.concurrentAt(m) == nil
	case m < w.block.started:
		return false
	default:
		return m < w.block.barrier || earlier.thread() == t || m < w.synced && earlier.thread().warp() == t.warp()
	}
}

// addReader returns one stamp for a new read and for those before it.
func (w *warp) addReader(t thread, earlier stamp) stamp {
	switch {
	case w.follows(t, earlier):
		return w.stamp(t)
	case earlier.moment() < w.block.started:
		return earlier
	case earlier.thread().warp() == t.warp():
		return w.stamp(severalLanes + t.warp())
	}
	return w.stamp(severalWarps)
}

func (w *warp) stamp(t thread) stamp { return newStamp(w.block.device.now, t) }

// culprit names the maker of an access.
func (b *block) culprit(s stamp) string {
	switch {
	case s.moment() < b.launched:
		return "the concurrent kernel " + b.concurrentAt(s.moment()).kernel
	case s.moment() < b.started:
		return "another block"
	case s.thread() >= severalLanes:
		return "several threads"
	}
	return fmt.Sprint("thread ", s.thread())
}
