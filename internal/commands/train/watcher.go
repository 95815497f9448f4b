package train

import (
	"cmp"
	"math"
	"time"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/eval"
	"github.com/netc/netc/internal/output/report"
	netcrt "github.com/netc/netc/runtime"
)

// Scoring the training rows must not slow a run, so it takes only a sample of them.
// Once it has used its allowance, it skips the epochs that end within restFactor times its own duration.
const (
	scoredRows       = 2000
	scoringAllowance = 50 * time.Millisecond
	restFactor       = 50
)

// forever is the rest of a watcher that has nothing to measure.
const forever = time.Hour

// watcher scores the model between epochs, and reports.
type watcher struct {
	engine       *engine.Engine
	examiner     eval.Examiner
	report       *report.Training
	sample, test engine.Stored // the test has no rows unless one was asked for

	now, ended netcrt.Progress // at the last pause, and at the end of the last epoch
	spent      time.Duration   // on scoring
	due        time.Time       // when it may score again

	scored  epoch
	figures report.Figures    // of that epoch
	tested  report.Evaluation // likewise
}

// epoch names the weights at the end of one.
type epoch struct {
	number  int
	isRefit bool
}

func epochOf(p netcrt.Progress) epoch { return epoch{p.Epoch, p.IsRefit} }

// Inspect implements engine.Watcher.
func (w *watcher) Inspect(now netcrt.Progress) (rest time.Duration, err error) {
	w.now = now
	start := time.Now()
	hasTest := w.test.Len() > 0
	if !hasTest && !w.examiner.HasScores() {
		return forever, nil
	}
	if now.Done == now.Examples && (now.Epoch == now.Epochs || !start.Before(w.due)) {
		err = w.score(epochOf(now))
		w.spent += time.Since(start)
		if w.spent > scoringAllowance && !hasTest {
			w.due = time.Now().Add(restFactor * time.Since(start))
		}
	}
	return time.Until(w.due), err
}

func (w *watcher) score(present epoch) error {
	sampled, err := w.examiner.Scores(w.engine, w.sample)
	if err == nil && w.test.Len() > 0 {
		w.tested, err = w.examiner.LossAndScores(w.engine, w.test)
	}
	if err == nil {
		w.scored = present
		w.figures = append(sampled.Headline(), w.tested.Headline().Prefixed("test_")...)
	}
	return err
}

// Record implements engine.Watcher.
func (w *watcher) Record(ended []netcrt.Progress) {
	for _, p := range ended {
		var figures report.Figures
		if epochOf(p) == w.scored {
			figures = w.figures
		}
		w.report.Epoch(p, figures)
		w.ended = p
	}
	w.report.Progress(w.now)
}

// conclude reports on the weights that the run has ended with.
func (w *watcher) conclude() error {
	kept := epochOf(w.ended)
	wasValidated := kept.number > 0 && !math.IsNaN(float64(w.ended.ValidationLoss))
	wasChosen := wasValidated || w.ended.BestEpoch > 0
	if wasChosen && !kept.isRefit {
		kept.number = w.ended.BestEpoch
	}
	isUnscored := kept != w.scored || kept.number == 0
	if isUnscored {
		if err := w.score(kept); err != nil {
			return err
		}
	}
	w.report.Keep(cmp.Or(w.ended.BestEpoch, kept.number), w.figures)
	switch {
	case kept.isRefit:
		w.report.Print("kept epoch %d, refitted on all rows   %s\n", w.ended.BestEpoch, w.figures)
	case wasChosen && kept.number == 0:
		w.report.Print("kept the starting weights, since no epoch did clearly better on the validation rows   %s\n", w.figures)
	case wasChosen || isUnscored && w.figures != nil:
		w.report.Print("kept epoch %d   %s\n", kept.number, w.figures)
	}
	w.report.Print("%s", w.tested.Examples("test "))
	return nil
}

// idle is the watcher of a process that only helps another.
type idle struct{}

func (idle) Inspect(netcrt.Progress) (time.Duration, error) { return forever, nil }
func (idle) Record([]netcrt.Progress)                       {}
