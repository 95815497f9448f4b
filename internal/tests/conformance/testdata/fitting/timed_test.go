package fitting

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/netc/netc/timed"
)

// series returns 80 examples and their days, which are out of order. In a quarter the class is 1: by X, or else by chance.
func series(isNoise bool) (all []timed.Example, days []int64) {
	random := rand.New(rand.NewPCG(1, 2))
	for row, day := range random.Perm(80) {
		e := timed.Example{Input: timed.Input{X: [1]float32{random.Float32()}}}
		if isNoise && row%4 == 0 || !isNoise && e.X[0] > 0.75 {
			e.High = 1
		}
		all, days = append(all, e), append(days, int64(day))
	}
	return all, days
}

func TestValidationGoesByTimesAndGroups(t *testing.T) {
	days, groups := make([]int64, 40), make([]string, 40)
	for row := range days {
		days[row], groups[row] = int64(row*7%40), string(rune('a'+row%8))
	}
	validated := func(option Option) []int {
		source := &spy{examples: examples(40)}
		check(NewTrainer(New(1), WithEpochs(1), option).FitFrom(background, source))
		return source.reads[len(source.reads)-2]
	}
	if rows := validated(WithTimes(days)); len(rows) != 10 || slices.ContainsFunc(rows, func(row int) bool { return days[row] < 30 }) {
		t.Errorf("by time, it validated on %v", rows)
	}
	if rows := validated(WithGroups(groups)); len(rows) != 10 || !slices.Equal(rows[8:], []int{rows[0] + 32, rows[1] + 32}) {
		t.Errorf("by group, it validated on %v", rows)
	}

	data, _ := series(false)
	wantError(t, timed.NewTrainer(timed.New(1)).Fit(background, data), "give the trainer WithTimes")
	wantError(t, timed.NewTrainer(timed.New(1), timed.WithTimes(days)).Fit(background, data), "80 examples, but 40 times")
	check(timed.NewTrainer(timed.New(1), timed.WithValidation(0)).Fit(background, data))
}

func TestNoiseLeavesTheConstantGuessOfAllExamples(t *testing.T) {
	data, days := series(true)
	m := timed.New(1)
	check(timed.NewTrainer(m, timed.WithTimes(days)).Fit(background, data))
	if loss, want := must(m.Loss(data)), -0.25*math.Log(0.25)-0.75*math.Log(0.75); math.Abs(float64(loss)-want) > 1e-6 {
		t.Errorf("the loss is %v, but that of the constant guess is %v", loss, want)
	}
}

func TestARefitLearnsAllExamplesAndResumes(t *testing.T) {
	for _, isNoise := range []bool{false, true} {
		data, days := series(isNoise)
		var last timed.Progress
		fit := func(steps int, options ...timed.Option) (*timed.Model, error) {
			ctx, cancel := context.WithCancel(background)
			defer cancel()
			note := timed.OnProgress(func(p timed.Progress) {
				last = p
				if steps--; steps == 0 {
					cancel()
				}
			})
			m := timed.New(1)
			return m, timed.NewTrainer(m, append(options, timed.WithTimes(days), note)...).Fit(ctx, data)
		}
		unbroken := must(fit(-1))
		if !isNoise && (!last.IsRefit || last.Examples != len(data) || last.Epochs < last.BestEpoch || last.BestEpoch == 0) {
			t.Errorf("the run ended at %+v", last)
		}
		for _, steps := range []int{6, 7} { // an epoch has six, and eight in a refit
			checkpoint := timed.WithCheckpoint(filepath.Join(t.TempDir(), "checkpoint"))
			m, err := fit(steps, checkpoint)
			for runs := 1; errors.Is(err, context.Canceled) && runs < 100; runs++ {
				m, err = fit(steps, checkpoint)
			}
			if err != nil || m.Digest() != unbroken.Digest() {
				t.Errorf("runs of %d steps end with other weights (%v)", steps, err)
			}
		}
	}
}

func TestPeersRefitAsOneDoes(t *testing.T) {
	data, days := series(false)
	alone := timed.NewTrainer(timed.New(1), timed.WithTimes(days))
	check(alone.Fit(background, data))
	check(together(2, func(p Peers) error {
		trainer := timed.NewTrainer(timed.New(1), timed.WithTimes(days), timed.WithBatch(5), timed.WithPeers(p))
		err := trainer.Fit(background, data)
		if !slices.EqualFunc(trainer.AppendParameters(nil), alone.AppendParameters(nil), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("peer %d has other weights", p.Rank())
		}
		return err
	}))
}
