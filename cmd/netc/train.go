package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/netc/netc/internal/data"
	"github.com/netc/netc/internal/engine"
	"github.com/netc/netc/internal/engine/wire"
	"github.com/netc/netc/internal/report"
	"github.com/netc/netc/internal/weights"
	netcrt "github.com/netc/netc/runtime"
)

type trainOptions struct {
	data, test      []string
	holdout         fraction
	from, out, plot string
	fresh           []string
	overrides       overrides
	threads         count
	seed            uint64
	resume, asJSON  bool
}

func trainCommand() *cobra.Command {
	var o trainOptions
	command := &cobra.Command{
		Use:   "train MODEL --data FILE",
		Short: "Train a net and save its weights",
		Long: `Train fits a net as its train statement says, and writes the weights beside the source.
Weights that are already there are kept in a numbered backup. A run that fails writes no weights,
and one that is interrupted or killed goes on with --resume.`,
		Example: `  netc train digits/model.net --data digits.csv --holdout 0.2 --plot loss.png
  netc train model.net --data image=train-images.gz --data label=train-labels.gz --epochs 5
  netc train pets.net --data photos --from imagenet.safetensors --fresh head`,
	}
	requiredDataFlag(command, &o.data)
	flags := command.Flags()
	flags.StringArrayVar(&o.test, "test", nil, "measure on `FILE` after each epoch; as --data")
	flags.Var(&o.holdout, "holdout", "keep this part of the rows out of training, and measure on them")
	command.MarkFlagsMutuallyExclusive("test", "holdout")
	o.overrides.declare(command)
	flags.Uint64Var(&o.seed, "seed", 1, "derive the starting weights, the order of the rows and dropout from `N`")
	flags.StringVar(&o.from, "from", "", "start from those layers of the weights in `FILE` that fit; it is never changed")
	flags.StringArrayVar(&o.fresh, "fresh", nil, "do not take `LAYER` from those weights; may be repeated")
	flags.BoolVar(&o.resume, "resume", false, "go on from where the same command was stopped")
	flags.StringVarP(&o.out, "out", "o", "", "write the weights to `FILE` (default: beside the source)")
	plotFlag(command, &o.plot, "the loss curves")
	threadsFlag(command, &o.threads)
	jsonFlag(command, &o.asJSON)
	return onNet(command, o.train)
}

// trainer is one run of the command.
type trainer struct {
	*trainOptions
	net            *net
	job            job
	plan           wire.Plan
	start          *weights.File // nil for random weights
	rows, testRows *data.Reader
	engine         *engine.Engine
	examples       engine.Stored
	watcher        *watcher
	transferred    *netcrt.Transferred
}

func (o *trainOptions) train(n *net) error {
	t := &trainer{trainOptions: o, net: n, job: currentJob()}
	t.out = cmp.Or(o.out, weights.Beside(n.source))
	defer t.close()
	signal.Ignore(syscall.SIGPIPE) // a reader that has seen enough lines must not cost the weights
	for _, stage := range []func() error{n.checkTrainable, t.makePlan, t.openFiles, t.startEngine, t.storeData, t.placeCheckpoint, t.fit} {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

func (t *trainer) close() {
	for _, reader := range []*data.Reader{t.rows, t.testRows} {
		if reader != nil {
			reader.Close()
		}
	}
	if t.engine != nil {
		t.engine.Close()
	}
}

// lines returns where the report goes, other than its result.
func (t *trainer) lines() io.Writer {
	switch {
	case t.job.isHelper:
		return io.Discard
	case t.asJSON:
		return os.Stderr
	}
	return os.Stdout
}

func (t *trainer) makePlan() (err error) {
	t.plan, err = t.overrides.apply(t.net.Training)
	return err
}

// openFiles finds what it can that is wrong with the files, before the long work of building the net.
func (t *trainer) openFiles() (err error) {
	n := t.net
	if t.start = n.imported; t.from != "" {
		n.used = append(n.used, t.from)
		t.start, err = weights.ReadAny(t.from)
	} else if t.start == nil && t.fresh != nil {
		err = errors.New("every layer starts fresh already; --fresh is for use with --from")
	}
	if err == nil {
		t.rows, err = n.openData(t.data, n.forLoss())
	}
	if err == nil && t.test != nil {
		t.testRows, err = n.openData(t.test, n.forLoss())
	}
	if err != nil || t.job.isHelper {
		return err
	}
	if t.plot == t.out {
		return fmt.Errorf("the weights and the picture cannot both be %s", t.out)
	}
	return n.checkOutputs(t.out, t.plot)
}

func (t *trainer) startEngine() (err error) {
	t.engine, err = engine.Start(t.net.Model, engine.Options{Seed: t.seed, Threads: int(t.threads), MPI: t.job.isShared})
	if err != nil || t.start == nil {
		return err
	}
	transferred, err := t.engine.Transfer(t.start.Content, t.seed, t.fresh)
	if err != nil {
		return fmt.Errorf("%s: %w", t.start.Path, err)
	}
	t.transferred = &transferred
	fmt.Fprintf(t.lines(), "starting from %s\n%s\n", t.start.Path, transferred)
	return nil
}

func (t *trainer) storeData() (err error) {
	var test engine.Stored
	t.examples, err = t.net.store(t.engine, t.rows)
	if err == nil && t.holdout > 0 {
		t.examples, test, err = t.engine.Split(t.examples, float64(t.holdout))
	}
	if err == nil && t.testRows != nil && !t.job.isHelper {
		test, err = t.net.store(t.engine, t.testRows)
	}
	if err == nil {
		t.watcher, err = newWatcher(t.net, t.engine, t.examples, test, t.job.isHelper)
	}
	return err
}

// placeCheckpoint says where the run keeps its checkpoint, and what a run that resumes it must share.
func (t *trainer) placeCheckpoint() error {
	start := "random"
	if t.start != nil {
		start = fmt.Sprintf("%.16x %q", sha256.Sum256(t.start.Content), t.transferred.Taken)
	}
	t.plan.Digests = map[string]string{netcrt.DataDigest: t.examples.Digest(), "starting weights": start}

	path := weights.Checkpoint(t.out)
	if t.resume || !t.job.isHelper {
		t.plan.Checkpoint = path
	}
	switch _, err := os.Stat(path); {
	case t.job.isHelper:
	case t.resume && err == nil && !t.plan.Solve:
		fmt.Fprintln(t.lines(), "resuming from", path)
	case t.resume && err != nil:
		fmt.Fprintf(t.lines(), "there is no %s, so training starts from the beginning\n", path)
	case err == nil:
		backup, err := weights.MoveAside(path)
		if err != nil {
			return err
		}
		fmt.Fprintf(t.lines(), "starting anew; the checkpoint of an unfinished run is now %s\n", backup)
	}
	return nil
}

// fit trains and saves. The first interrupt asks it to stop, and the second ends netc at once.
func (t *trainer) fit() error {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	context.AfterFunc(ctx, release)

	run := report.NewTraining(t.lines())
	run.Transferred, t.watcher.run = t.transferred, run
	err := t.engine.Fit(ctx, t.examples, t.seed, t.plan, t.watcher)
	switch run.Flush(); {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; no weights were written, and the same command with --resume finishes the run")
	case err != nil:
		return fmt.Errorf("%w; no weights were written", err)
	case t.job.isHelper:
		return nil
	}
	trained, err := t.engine.Weights()
	if err != nil {
		return err
	}
	if run.Backup, err = weights.Save(t.out, trained, t.net.Model); err != nil {
		return fmt.Errorf("%s was not written: %w", t.out, err)
	}
	run.Weights = t.out
	err = errors.Join(weights.RemoveCheckpoint(t.out), t.watcher.conclude())
	if err == nil && t.plot != "" {
		err = run.SaveCurves(t.plot)
	}
	return errors.Join(printResult(run, t.asJSON), err)
}

// job is this process's place among those that mpirun has started.
type job struct {
	isShared bool
	isHelper bool // it only computes, and another process reports and saves
}

func currentJob() job {
	shared := cmp.Or(os.Getenv("OMPI_COMM_WORLD_SIZE"), "1") != "1"
	return job{isShared: shared, isHelper: shared && os.Getenv("OMPI_COMM_WORLD_RANK") != "0"}
}
