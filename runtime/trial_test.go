package runtime

import (
	"testing"
	"time"
)

func TestATrialFollowsTheFasterWay(t *testing.T) {
	const work, spell = warmUp, 4
	var tried trial
	slowerCalls := func(isFirstFaster bool, spells int) (slower int) {
		for range spell * spells {
			if tried.start(work) != isFirstFaster {
				tried.started = tried.started.Add(-time.Hour)
				slower++
			}
			tried.end()
		}
		return slower
	}
	slowerCalls(false, fewestSpells) // a cold start
	if slower := slowerCalls(true, fewestSpells); slower != spell {
		t.Errorf("after a wrong verdict, the slower way had %d calls", slower)
	}
	for _, isFirstFaster := range []bool{true, false, true} {
		slowerCalls(isFirstFaster, 2*mostSpells)
		if slower := slowerCalls(isFirstFaster, mostSpells); slower != spell {
			t.Errorf("the slower way had %d calls, and not %d", slower, spell)
		}
	}
}
