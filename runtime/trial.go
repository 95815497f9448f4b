package runtime

import "time"

// trial finds the faster of two ways to do the same work, which give the same bits. Which one that is depends on
// how far apart the cores are, on what else runs, and on whether the workers sleep between calls, and all those change.
// So now and then each way has a spell of calls, of which the later ones are timed.
type trial struct {
	calls   int // since the spells began
	times   [2]time.Duration
	timed   *time.Duration // the one of those that the present call adds to, or nil
	started time.Time
}

const (
	// warmUp is how long a spell gives the workers to wake and the caches to fill.
	warmUp Cycles = 1 << 20

	// spellsPerTrial bounds what is lost to the slower way.
	spellsPerTrial = 128
)

// start reports whether a call is to take the first way.
func (t *trial) start(work Cycles) bool {
	half := 1 + int(warmUp/work)
	spell, isWarm := t.calls/(2*half), t.calls/half%2 == 1
	if t.calls == 0 {
		clear(t.times[:])
	}
	t.calls = (t.calls + 1) % (2 * half * spellsPerTrial)
	if spell >= len(t.times) {
		return t.times[0] <= t.times[1]
	}
	if isWarm {
		t.timed, t.started = &t.times[spell], time.Now()
	}
	return spell == 0
}

func (t *trial) end() {
	if t.timed != nil {
		*t.timed += time.Since(t.started)
		t.timed = nil
	}
}
