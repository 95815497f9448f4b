package runtime

import (
	"slices"
	"time"
)

// trial finds the faster of two ways to do the same work, which give the same bits. Which one that is depends on
// how far apart the cores are, on what else runs, and on whether the workers sleep between calls, and all those change.
// So now and then each way has a spell of calls, of which the later ones are timed.
type trial struct {
	calls   int // since the spells began
	spells  int // from this trial to the next
	winner  int
	times   [2]time.Duration
	timed   *time.Duration // the one of those that the present call adds to, or nil
	started time.Time
}

const (
	// warmUp is how long a spell gives the workers to wake and the caches to fill.
	warmUp Cycles = 1 << 20

	// A new verdict may be due to chance, or to a cold start, so it is soon tried again. One that holds is tried
	// ever more rarely, which bounds what is lost to the slower way.
	fewestSpells, mostSpells = 4, 128
)

// start reports whether a call is to take the first way.
func (t *trial) start(work Cycles) bool {
	half := 1 + int(warmUp/work)
	spell, isWarm := t.calls/(2*half), t.calls/half%2 == 1
	if t.calls == len(t.times)*2*half {
		t.judge()
	}
	t.calls++
	if spell >= len(t.times) {
		t.calls %= 2 * half * t.spells
		return t.winner == 0
	}
	if isWarm {
		t.timed, t.started = &t.times[spell], time.Now()
	}
	return spell == 0
}

func (t *trial) judge() {
	winner := slices.Index(t.times[:], slices.Min(t.times[:]))
	if winner != t.winner {
		t.spells = 0
	}
	t.winner = winner
	t.spells = min(max(4*t.spells, fewestSpells), mostSpells)
	clear(t.times[:])
}

func (t *trial) end() {
	if t.timed != nil {
		*t.timed += time.Since(t.started)
		t.timed = nil
	}
}
