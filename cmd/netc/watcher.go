package main

import (
	"cmp"
	"time"

	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/report"
	"github.com/netc/netc/internal/score"
	netcrt "github.com/netc/netc/runtime"
)

// Scoring the training rows must not slow a run, so it takes only a sample of them.
// Once it has used its allowance, it skips the epochs that end within restFactor times its own duration.
const (
	scoredRows       = 2000
	scoringAllowance = 50 * time.Millisecond
	restFactor       = 50
)

// watcher scores the model between epochs, and reports.
type watcher struct {
	examiner
	run          *report.Training
	sample, test engine.Stored // the test has no rows unless one was asked for
	isIdle       bool

	now, ended netcrt.Progress // at the last pause, and at the end of the last epoch
	spent      time.Duration
	due        time.Time

	scoredEpoch int
	figures     report.Figures    // of that epoch
	tested      report.Evaluation // likewise
}

func newWatcher(n *net, e *engine.Engine, examples, test engine.Stored, isIdle bool) (*watcher, error) {
	sample, err := e.Sample(examples, scoredRows)
	return &watcher{examiner: examiner{n, e, score.Match(n.Model)}, sample: sample, test: test, isIdle: isIdle}, err
}

// Inspect implements engine.Watcher.
func (w *watcher) Inspect(now netcrt.Progress) (rest time.Duration, err error) {
	start, hasTest := time.Now(), w.test.Len() > 0
	if w.now = now; w.isIdle || !hasTest && len(w.scorers) == 0 {
		return time.Hour, nil
	}
	if now.Done == now.Examples && (now.Epoch == now.Epochs || !start.Before(w.due)) {
		err = w.score(now.Epoch)
		if w.spent += time.Since(start); w.spent > scoringAllowance && !hasTest {
			w.due = time.Now().Add(restFactor * time.Since(start))
		}
	}
	return time.Until(w.due), err
}

func (w *watcher) score(epoch int) error {
	sampled, err := w.scores(w.sample)
	if err == nil && w.test.Len() > 0 {
		w.tested, err = w.lossAndScores(w.test)
	}
	if err == nil {
		w.scoredEpoch, w.figures = epoch, append(sampled.Figures(), w.tested.Figures().Prefixed("test_")...)
	}
	return err
}

// Record implements engine.Watcher.
func (w *watcher) Record(ended []netcrt.Progress) {
	if w.isIdle {
		return
	}
	for _, w.ended = range ended {
		if w.ended.Epoch == w.scoredEpoch {
			w.run.Epoch(w.ended, w.figures)
		} else {
			w.run.Epoch(w.ended, nil)
		}
	}
	w.run.Progress(w.now)
}

// conclude reports on the weights that the run has ended with.
func (w *watcher) conclude() error {
	kept := cmp.Or(w.ended.BestEpoch, w.ended.Epoch)
	isNew := kept != w.scoredEpoch || kept == 0
	if isNew {
		if err := w.score(kept); err != nil {
			return err
		}
	}
	if w.run.Keep(kept, w.figures); w.ended.BestEpoch > 0 || isNew && w.figures != nil {
		w.run.Print("kept epoch %d   %s\n", kept, w.figures)
	}
	w.run.Print("%s", w.tested.Examples("test "))
	return nil
}
