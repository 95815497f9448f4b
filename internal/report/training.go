package report

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/cheggaaa/pb/v3"
	"golang.org/x/term"

	"github.com/netc/netc/internal/engine/wire"
)

// Training follows a run: a line for each epoch, and a progress bar on a terminal.
// Its exported fields are the run's JSON.
type Training struct {
	Weights string    `json:"weights"`
	Backup  string    `json:"backup,omitempty"`
	Seconds float64   `json:"seconds"`
	Epochs  []Figures `json:"epochs"`

	lines io.Writer
	start time.Time
	bar   *pb.ProgressBar
}

// NewTraining starts the clock.
func NewTraining(lines io.Writer) *Training { return &Training{lines: lines, start: time.Now()} }

const barTemplate pb.ProgressBarTemplate = `{{string . "prefix"}} {{bar . "[" "=" ">" " " "]"}} {{percent . "%.0f%%"}} {{rtime . "%s left" "" ""}}`

// Progress shows how far the current epoch has come.
func (t *Training) Progress(p wire.Progress) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	if t.bar == nil {
		t.bar = barTemplate.New(p.Examples).SetMaxWidth(100).Set(pb.CleanOnFinish, true)
		defer t.bar.Start()
	}
	t.bar.SetCurrent(int64(p.Done)).Set("prefix", epochLine(p, Figures{}.WithLoss(p.Loss)))
}

// ClearProgress takes the bar off the screen.
func (t *Training) ClearProgress() {
	if t.bar != nil {
		t.bar.Finish()
		t.bar = nil
	}
}

// Epoch records and prints the figures of the epoch that p ends.
func (t *Training) Epoch(p wire.Progress, figures Figures) {
	t.ClearProgress()
	t.Seconds = time.Since(t.start).Seconds()
	t.Epochs = append(t.Epochs, append(Figures{{Name: "epoch", Value: float64(p.Epoch)}}, figures...))
	fmt.Fprintln(t.lines, epochLine(p, figures))
}

func epochLine(p wire.Progress, figures Figures) string {
	return fmt.Sprintf("epoch %*d/%d   %s", len(strconv.Itoa(p.Epochs)), p.Epoch, p.Epochs, figures)
}

// Guesses shows the first few test rows' targets, which must be scalars, above what was predicted for them.
func (t *Training) Guesses(target string, truths, guesses []float32) {
	const shown = 12
	table := tabwriter.NewWriter(t.lines, 0, 0, 2, ' ', 0)
	line := func(label string, values []float32) {
		for _, value := range values[:min(shown, len(values))] {
			label += fmt.Sprintf("\t%.5g", value)
		}
		fmt.Fprintln(table, label)
	}
	line("test "+target, truths)
	line("predicted", guesses)
	_ = table.Flush() // a failure to print must not cost the weights
}

// String says where the result went.
func (t *Training) String() string {
	text := fmt.Sprintf("trained in %.2f s; wrote %s", t.Seconds, t.Weights)
	if t.Backup != "" {
		text += "; the earlier weights are in " + t.Backup
	}
	return text
}
