package runtime

import (
	"fmt"
	"slices"
	"testing"
)

func TestAForecastDoesNotTrainOnTheTimeThatValidates(t *testing.T) {
	times := []int64{90, 10, 20, 30, 40, 50, 60, 70, 70, 80} // the last two times validate
	for horizon, want := range map[int][]int32{
		1: {1, 2, 3, 4, 5, 6, 7, 8},
		2: {1, 2, 3, 4, 5, 6},
		4: {1, 2, 3, 4},
		5: {1, 2, 3, 4, 5, 6, 7, 8}, // too short for a gap
	} {
		training := &Training{Withheld: WithheldFor(horizon)}
		r := run{Trainer: &Trainer{placed: &placed{training: training}}, examples: &Examples{count: len(times)}}
		r.options = options{validation: 0.2, times: times}
		if err := r.divide(); err != nil || !slices.Equal(r.order, want) || !slices.Equal(r.validation, []int32{0, 9}) {
			t.Errorf("horizon %d: trains on %v and validates on %v (%v)", horizon, r.order, r.validation, err)
		}
		r.enterRefit()
		if len(r.order) != len(times) {
			t.Errorf("horizon %d: refits on %v", horizon, r.order)
		}
	}
}

func TestACheckpointFromWithinTheGapResumes(t *testing.T) {
	times := []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	r := run{Trainer: &Trainer{placed: &placed{training: &Training{Withheld: WithheldFor(4)}}}, examples: &Examples{count: len(times)}}
	r.options = options{validation: 0.2, times: times, batch: 2}
	if err := r.divide(); err != nil {
		t.Fatal(err)
	}
	restore := func(done int) error {
		_, _, err := r.restorePosition(map[string]string{positionKey: fmt.Sprintf(positionFormat, 7, 1, done, 3, 0, 1)})
		return err
	}
	if err := restore(6); err != nil || r.done != 2 || r.total != 1 { // five rows go as two and three
		t.Errorf("it resumes at %d of %d rows, with a total loss of %v (%v)", r.done, len(r.order), r.total, err)
	}
	if restore(8) == nil {
		t.Error("it resumes past the last row that could train")
	}
}
