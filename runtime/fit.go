package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
)

// Progress is how far Fit has come. An epoch ends when Done equals Examples.
type Progress struct {
	Epoch, Epochs  int // Epoch counts from 1
	Done, Examples int
	Loss           float32 // the mean so far in this epoch
	ValidationLoss float32 // NaN, except at the end of an epoch of a run that has validation examples
	BestEpoch      int     // with validation or patience, the epoch whose weights Fit would keep, where 0 is the start
	IsRefit        bool    // whether Fit has gone on from that epoch with all the examples, and counts epochs from 1 again
}

// run is one call of Fit.
type run struct {
	*Trainer
	position
	ctx           context.Context
	examples      *Examples
	order         []int32 // the rows to train on
	validation    []int32 // in rising order
	withheld      []int32 // those and the other rows that do not train, likewise
	division      division
	best          weightSet // the weights of bestEpoch, or else those that the run began with
	spooled       *Mapping  // the file that the run has written those to, or nil
	ownStatistics []int     // the weights that the run fits, since they did not come with the model
	saver         saver
	pace          pace
	exchanged     []float32 // what peers sum
	stopping      bool      // some peer's context has ended
}

// position is how far a run has come. With the weights and the optimiser's state, it decides all the rest.
type position struct {
	epoch     int     // how many are complete
	done      int     // the examples of the present one that have been used
	total     float64 // of their losses
	hasBest   bool    // whether any weights have been judged
	bestEpoch int     // 0 for the starting weights
	bestLoss  float32 // which an epoch must be below to take their place
	refitPlan
}

// Fit trains on shuffled batches until the epochs are over, the patience runs out or the context ends.
func (t *Trainer) Fit(ctx context.Context, examples *Examples) error {
	r := &run{Trainer: t, ctx: ctx, examples: examples, ownStatistics: t.unfittedStatistics()}
	r.saver.isDue = new(atomic.Bool)
	defer r.saver.stop()
	defer t.handBack()
	defer t.options.setLength(t.options.epochs, t.options.patience) // which a refit changes
	descend := r.descend
	if t.options.solve != nil {
		descend = r.solve
	}
	for _, stage := range []func() error{r.checkOptions, r.divide, r.resume, r.prepare, r.judgeStart, descend, r.refit, r.finish} {
		if err := stage(); err != nil {
			if errors.Is(err, ErrNotFinite) && r.best.weights != nil {
				r.retreat()
			}
			return err
		}
	}
	return nil
}

func (r *run) checkOptions() error {
	switch o := &r.options; {
	case r.training.Solver != "" && o.solve == nil:
		return errors.New("the net trains with L-BFGS: give the trainer WithSolver(lbfgs.Minimize), from package github.com/netc/netc/lbfgs")
	case o.solve != nil && o.peers != nil:
		return errors.New("a solver such as L-BFGS runs in one process, and cannot share its work")
	}
	return cmp.Or(r.fault, r.examples.check(), r.options.check())
}

// divide sets the validation rows aside.
func (r *run) divide() (err error) {
	r.validation, err = r.validationRows()
	if err != nil {
		return err
	}
	r.withheld = r.validation
	if r.training.Withheld != nil {
		r.withheld = r.training.Withheld(r.options.times, r.validation)
	}
	r.settleBatches()
	return nil
}

// settleBatches divides the rows that train, and starts the schedule.
func (r *run) settleBatches() {
	count := r.examples.count
	r.order = make([]int32, count-len(r.withheld))
	r.sortOrder()

	d := division{ranks: 1}
	if peers := r.options.peers; peers != nil {
		d.rank, d.ranks = peers.Rank(), peers.Size()
	}
	d.size = min(min(cmp.Or(r.options.batch, count), count)*d.ranks, len(r.order))
	d.least = min(2, d.size)
	if r.training.MixesExamples {
		d.least = min(2*d.ranks, d.size) // an example on its own would have no batch statistics
	}
	r.division = d
	r.options.epochSteps = d.batches(len(r.order))
	r.scheduleStart = r.updates
}

func (r *run) sortOrder() {
	row, skipped := int32(0), r.withheld
	for i := range r.order {
		for len(skipped) > 0 && skipped[0] == row {
			row, skipped = row+1, skipped[1:]
		}
		r.order[i], row = row, row+1
	}
}

// prepare fits the statistics, and settles the weights to begin with.
func (r *run) prepare() error {
	err := r.calibrate(nil, r.eachBlock)
	if err == nil && r.options.peers != nil {
		err = r.joinPeers()
	}
	r.takeOver()
	if r.best.weights == nil {
		r.keepBest()
	}
	return err
}

// eachBlock visits the training examples.
func (r *run) eachBlock(visit func(Records) error) error {
	return r.examples.each(r.order, r.examples.inBlocks(), func(p *part) error { return cmp.Or(visit(p.Records), r.ctx.Err()) })
}

func (r *run) isOver() bool {
	return r.epoch >= r.options.epochs || r.options.patience > 0 && r.epoch-r.bestEpoch >= r.options.patience
}

func (r *run) descend() (err error) {
	r.pace = lockstep{r}
	if r.remote != nil && r.options.peers == nil { // peers wait for each step's gradients anyway
		r.pace = r.remote.pace(r)
	}
	defer func() { err = cmp.Or(err, r.pace.end()) }()
	for step := r.takeStep; !r.isOver(); {
		r.shuffle()
		err := r.pace.each(r.order[r.done:], r.division, step)
		if err == nil {
			err = r.endEpoch(float32(r.total / float64(r.done)))
		}
		if err != nil {
			return r.inEpoch(err)
		}
	}
	return nil
}

func (r *run) inEpoch(err error) error {
	if errors.Is(err, r.ctx.Err()) {
		return err
	}
	return fmt.Errorf("epoch %d: %w", r.epoch+1, err)
}

// shuffle chooses the order of the present epoch, in which reading draws the rows. Like the noise of each step, the order
// follows from the seed and the count of updates alone, so a checkpoint need not hold it.
func (r *run) shuffle() {
	if r.options.epochSteps == 1 {
		return
	}
	r.sortOrder()
	r.division.shuffler = newShuffler(r.options.seed, r.scheduleStart+int64(r.epoch)*int64(r.options.epochSteps))
	r.division.shuffler.draw(r.order, r.done)
}

func (r *run) takeStep(p *part) error {
	if isLast := r.mustStop(); isLast || r.saver.isDue.Load() {
		if err := r.pace.catchUp(); err != nil {
			return err
		}
		if err := r.save(); err != nil || isLast {
			return cmp.Or(err, r.ctx.Err(), context.Canceled)
		}
	}
	r.seedNoise()
	return r.pace.step(p)
}

func (r *run) seedNoise() {
	r.noise.Seed(r.options.seed, uint64(r.updates)|uint64(r.division.rank)<<48)
}

// account moves the position past a step.
func (r *run) account(examples int, loss float32) {
	r.done += examples
	r.total += float64(loss) * float64(examples)
	if r.options.report != nil && r.done < len(r.order) {
		r.report(r.epoch+1, r.done, float32(r.total/float64(r.done)), notMeasured)
	}
}

func (r *run) mustStop() bool {
	if r.options.peers != nil {
		return r.stopping
	}
	select {
	case <-r.ctx.Done(): // Err would take a lock
		return true
	default:
		return false
	}
}

var notMeasured = float32(math.NaN())

func (r *run) report(epoch, done int, loss, validationLoss float32) {
	r.options.report(Progress{epoch, r.options.epochs, done, len(r.order), loss, validationLoss, r.bestEpoch, r.isRefit})
}

func (r *run) endEpoch(loss float32) error {
	validationLoss, err := r.judgeEpoch(loss)
	if err != nil {
		return err
	}
	r.epoch, r.done, r.total = r.epoch+1, 0, 0
	if r.options.report != nil {
		r.report(r.epoch, len(r.order), loss, validationLoss)
	}
	return nil
}

// finish goes back to the best weights, or else checks the last update, which no further step will.
func (r *run) finish() error {
	if r.hasBest {
		r.restoreBest()
	}
	if r.epoch == 0 {
		return nil
	}
	const enough = 8
	last := r.order[max(len(r.order)-enough, 0):]
	if err := cmp.Or(r.checkLoss(last), r.checkWeights()); err != nil {
		return fmt.Errorf("after the last step: %w", err)
	}
	return nil
}
