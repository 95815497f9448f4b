package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/cheggaaa/pb/v3"
	"golang.org/x/term"

	"github.com/netc/netc/internal/commands/score"
	netcrt "github.com/netc/netc/runtime"
)

// Training follows a run: a line for each epoch, and a progress bar on a terminal.
// Its exported fields are the run's JSON.
type Training struct {
	Weights     string              `json:"weights"`
	Backup      string              `json:"backup,omitempty"`
	Seconds     float64             `json:"seconds"`
	Transferred *netcrt.Transferred `json:"from,omitempty"`
	Epochs      []Figures           `json:"epochs"`
	Refit       []Figures           `json:"refit,omitempty"` // the epochs that went on from the kept one, with all the rows
	Kept        Figures             `json:"kept"`            // the epoch whose weights were saved, and their figures

	lines *bufio.Writer
	start time.Time
	bar   *pb.ProgressBar
	drawn int // the width of the bar on the screen
}

// NewTraining starts the clock.
func NewTraining(lines io.Writer) *Training {
	return &Training{Epochs: []Figures{}, lines: bufio.NewWriter(lines), start: time.Now()}
}

// Epoch records the epoch that p ends, with any scores that were measured then. Its line appears with the next Flush.
func (t *Training) Epoch(p netcrt.Progress, scores Figures) {
	figures := Figures{epochFigure(p.Epoch), lossFigure(p.Loss)}
	if !math.IsNaN(float64(p.ValidationLoss)) {
		figures = append(figures, score.Figure{Name: validationLossName, Value: float64(p.ValidationLoss)})
	}
	figures = append(figures, scores...)
	if p.IsRefit {
		t.Refit = append(t.Refit, figures)
	} else {
		t.Epochs = append(t.Epochs, figures)
	}
	t.clearBar()
	fmt.Fprintf(t.lines, "%s   %s\n", epochOf(p), figures[1:])
}

func epochOf(p netcrt.Progress) string {
	stage := "epoch"
	if p.IsRefit {
		stage = "refit"
	}
	return fmt.Sprintf("%s %*d/%d", stage, len(strconv.Itoa(p.Epochs)), p.Epoch, p.Epochs)
}

// Keep stops the clock, and records the figures of the weights that the run ends with.
func (t *Training) Keep(epoch int, figures Figures) {
	t.Seconds = time.Since(t.start).Seconds()
	t.Kept = append(Figures{epochFigure(epoch)}, figures...)
}

// Print shows some whole lines at once.
func (t *Training) Print(format string, args ...any) {
	t.clearBar()
	fmt.Fprintf(t.lines, format, args...)
	t.Flush()
}

// Flush prints the lines so far, and takes the bar off the screen.
func (t *Training) Flush() {
	t.clearBar()
	_ = t.lines.Flush() // a failure to print must not cost the weights
}

const barTemplate pb.ProgressBarTemplate = `{{string . "prefix"}} {{bar . "[" "=" ">" " " "]"}} {{percent . "%.0f%%"}} ` +
	`{{speed . "%s examples/s" " "}} {{rtime . "%s left" "" ""}}`

// Progress shows how far the whole run has come.
func (t *Training) Progress(p netcrt.Progress) {
	t.Flush()
	if !term.IsTerminal(int(os.Stderr.Fd())) || p.Epoch == 0 {
		return
	}
	done := int64(p.Epoch-1)*int64(p.Examples) + int64(p.Done)
	if total := int64(p.Epochs) * int64(p.Examples); t.bar == nil || t.bar.Total() != total {
		t.bar = barTemplate.New(0).SetTotal(total).SetCurrent(done).SetMaxWidth(100).Set(pb.Static, true).Start()
	}
	t.bar.SetCurrent(done).Set("prefix", epochOf(p)+"   "+Figures{lossFigure(p.Loss)}.String())
	t.drawn = t.bar.Width()
	fmt.Fprint(os.Stderr, t.bar.String(), "\r")
}

func (t *Training) clearBar() {
	if t.drawn > 0 {
		fmt.Fprint(os.Stderr, strings.Repeat(" ", t.drawn), "\r")
		t.drawn = 0
	}
}

// String says where the result went.
func (t *Training) String() string {
	text := fmt.Sprintf("trained in %.2f s; wrote %s", t.Seconds, t.Weights)
	if t.Backup != "" {
		text += "; the earlier weights are in " + t.Backup
	}
	return text
}
