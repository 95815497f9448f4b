// Package train carries out one run of netc train, from its data to its saved weights.
package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/netc/netc/codegen/gpu"
	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/commands/eval"
	"github.com/netc/netc/internal/commands/holdout"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/internal/input/weights"
	"github.com/netc/netc/internal/output/report"
	"github.com/netc/netc/ir"
	netcrt "github.com/netc/netc/runtime"
)

// Options says what a run learns from, and how.
type Options struct {
	Rows, Test *data.Reader       // Test may be nil
	Holdout    float64            // the fraction of Rows to test on instead
	Keys       *holdout.Collector // of Rows

	Start *weights.File // nil for random weights
	Fresh []string      // the layers not to take from it

	Plan    wire.Plan
	Seed    uint64
	Threads int
	GPU     *gpu.Precision // nil for the CPU

	Out    string // for the weights, with the checkpoint beside them
	Resume bool
	Lines  io.Writer // for the report on each epoch
}

// Run is a net and its data in an engine.
type Run struct {
	Options
	model          *ir.Model
	engine         *engine.Engine
	examples, test engine.Stored
	transferred    *netcrt.Transferred // from Start
	unseen         weights.Holdout
	unlock         func() // the output
}

// Prepare builds the net and reads the data. The caller must Close the run.
func Prepare(model *ir.Model, o Options) (*Run, error) {
	if IsHelper() {
		o.Test, o.Lines = nil, io.Discard
	}
	r := &Run{Options: o, model: model}
	for _, stage := range []func() error{r.lockOutput, r.startEngine, r.transfer, r.storeData, r.divide, r.placeCheckpoint} {
		if err := stage(); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Close ends the engine, and frees the output for other runs.
func (r *Run) Close() {
	if r.engine != nil {
		r.engine.Close()
	}
	if r.unlock != nil {
		r.unlock()
	}
}

func (r *Run) lockOutput() (err error) {
	if !IsHelper() {
		r.unlock, err = weights.Lock(r.Out)
	}
	return err
}

func (r *Run) startEngine() (err error) {
	r.engine, err = engine.Start(r.model, engine.Options{Seed: r.Seed, Threads: r.Threads, GPU: r.GPU, MPI: isShared()})
	return err
}

func (r *Run) transfer() error {
	if r.Start == nil {
		return nil
	}
	transferred, err := r.engine.Transfer(r.Start.Content, r.Seed, r.Fresh)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Start.Path, err)
	}
	r.transferred = &transferred
	fmt.Fprintf(r.Lines, "starting from %s\n%s\n", r.Start.Path, transferred)
	return nil
}

func (r *Run) storeData() (err error) {
	if r.Test != nil {
		return r.storeWithTest()
	}
	r.examples, err = r.engine.StoreChunks(r.Rows.Chunks())
	return err
}

func (r *Run) storeWithTest() (err error) {
	var training, test holdout.Fingerprints
	if r.examples, err = r.engine.StoreChunks(training.Of(r.Rows.Chunks())); err != nil {
		return err
	}
	if r.test, err = r.engine.StoreChunks(test.Of(r.Test.Chunks())); err != nil {
		return err
	}
	if err := holdout.CheckApart(training, test); err != nil {
		return fmt.Errorf("--test would flatter the net: %w; give it other rows, or use --holdout 0.2 instead", err)
	}
	return nil
}

// divide holds out the test rows, and tells Fit the keys of the others.
func (r *Run) divide() error {
	keys, err := r.Keys.Keys(r.examples.Len())
	if err != nil {
		return err
	}
	if r.Holdout > 0 {
		parts, err := holdout.Split(r.engine, r.examples, keys, r.Holdout)
		if err != nil {
			return err
		}
		r.examples, r.test = parts.Kept, parts.HeldOut
		r.unseen = parts.Record.After(r.Start)
		keys = parts.KeptKeys
	}
	r.Plan.Times, r.Plan.Groups = keys.Times, keys.Groups
	r.Plan.Digests = map[string]string{netcrt.DataDigest: r.examples.Digest(), "times or groups": keys.Digest()}
	if r.Holdout > 0 && r.unseen.Rows < r.test.Len() {
		fmt.Fprintf(r.Lines, "%s may have been trained on the held-out rows, and then the test figures are too good\n", r.Start.Path)
	}
	return nil
}

// placeCheckpoint says where the run keeps its checkpoint, and what a run that resumes it must share.
func (r *Run) placeCheckpoint() error {
	start := "random"
	if r.Start != nil {
		start = fmt.Sprintf("%.16x %q", sha256.Sum256(r.Start.Content), r.transferred.Taken)
	}
	r.Plan.Digests["starting weights"] = start
	if IsHelper() && !r.Resume {
		return nil
	}

	path := weights.Checkpoint(r.Out)
	r.Plan.Checkpoint = path
	_, err := os.Stat(path)
	switch exists := err == nil; {
	case r.Resume && !exists:
		fmt.Fprintf(r.Lines, "there is no %s, so training starts from the beginning\n", path)
	case r.Resume && !r.Plan.Solve:
		fmt.Fprintln(r.Lines, "resuming from", path)
	case exists && !IsHelper():
		backup, err := weights.MoveAside(path)
		if err != nil {
			return err
		}
		fmt.Fprintf(r.Lines, "starting anew; the checkpoint of an unfinished run is now %s\n", backup)
	}
	return nil
}

// Fit trains until it is done or the context ends. It returns a report if it has saved the weights,
// even if something failed after that. A helper saves none.
func (r *Run) Fit(ctx context.Context) (*report.Training, error) {
	if IsHelper() {
		return nil, r.fit(ctx, idle{})
	}
	sample, err := r.engine.Sample(r.examples, scoredRows)
	if err != nil {
		return nil, err
	}
	examiner := eval.NewExaminer(r.model).Brief()
	result := report.NewTraining(r.Lines)
	w := &watcher{engine: r.engine, examiner: examiner, report: result, sample: sample, test: r.test}
	err = r.fit(ctx, w)
	result.Flush()
	if err != nil {
		return nil, err
	}
	trained, err := r.engine.Weights()
	if err == nil {
		trained, err = r.unseen.Record(trained)
	}
	if err != nil {
		return nil, err
	}
	if result.Backup, err = weights.Save(r.Out, trained, r.model); err != nil {
		return nil, fmt.Errorf("%s was not written: %w", r.Out, err)
	}
	result.Weights, result.Transferred = r.Out, r.transferred
	return result, errors.Join(weights.RemoveCheckpoint(r.Out), w.conclude())
}

func (r *Run) fit(ctx context.Context, w engine.Watcher) error {
	err := r.engine.Fit(ctx, r.examples, r.Seed, r.Plan, w)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; no weights were written, and the same command with --resume finishes the run", cmp.Or(context.Cause(ctx), err))
	}
	if err != nil {
		return fmt.Errorf("%w; no weights were written", err)
	}
	return nil
}
