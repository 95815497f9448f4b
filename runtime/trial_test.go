package runtime

import (
	"testing"
	"time"
)

func TestATrialFollowsTheFasterWay(t *testing.T) {
	const work, spell = warmUp, 4
	var tried trial
	for _, isFirstFaster := range []bool{false, true, false} {
		first := 0
		for range spell * spellsPerTrial {
			isFirst := tried.start(work)
			if isFirst {
				first++
			}
			if isFirst != isFirstFaster {
				tried.started = tried.started.Add(-time.Hour)
			}
			tried.end()
		}
		if want := map[bool]int{false: spell, true: spell * (spellsPerTrial - 1)}[isFirstFaster]; first != want {
			t.Errorf("the first way had %d calls, and not %d", first, want)
		}
	}
}
