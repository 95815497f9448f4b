package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
	"unsafe"
)

// Training describes how a net learns.
type Training struct {
	Step     *Program    // forward, then backward with the update fused in
	Gradient *Program    // forward, then backward
	Update   *Program    // applies what Gradient kept
	Size     int         // of the Weights region of all three
	Weights  []Placement // one for each of the Net's
	State    []State
	Lookups  []Lookup
	Loss     *Program // in prediction mode
	Meanings []Meaning

	Measure    *Program // gives the values of the Statistics
	Statistics []Statistic

	MixesExamples bool // as batch norm does
	FollowsEpochs bool // as most schedules do

	Rate       float32
	Batch      int // 0 for all examples at once
	Epochs     int
	Validation float64
	Patience   int
	Solver     string

	Margin              float32 // by which an epoch must lower the sum of the validation losses, to replace the start
	Refits              bool    // whether the best epoch is followed by as many on all the examples
	HasTimes, HasGroups bool    // whether validation needs those of the examples

	// Withheld, unless it is nil, adds to the validation rows those that must not train either.
	Withheld func(times []int64, validation []int32) []int32
}

// Trainer changes a model's weights. One goroutine at a time may use it.
type Trainer struct {
	*placed
	model   *Model
	options options

	fused, gradient, update *Frame
	noise                   rand.PCG
	updates, scheduleStart  int64 // how many there have been, and how many there were when Fit began
	phase                   phase
	hasGradients            bool // Forward has already gone backward
	lacksStatistics         bool
	fault                   error // why the device that it was to use cannot be had
}

// phase is how far Forward, Backward and Update have come.
type phase uint8

const (
	idle phase = iota
	afterForward
	afterBackward
	afterUpdate
)

// NewTrainer returns a trainer whose optimiser starts fresh.
func NewTrainer(m *Model, training *Training, given ...Option) *Trainer {
	return newTrainer(m, newPlaced(m.net, training), given)
}

func newTrainer(m *Model, weights *placed, given []Option) *Trainer {
	m.keepFloats()
	training := weights.training
	t := &Trainer{placed: weights, model: m, options: newOptions(training, given)}
	t.noise.Seed(t.options.seed, 1)
	t.fused = t.newFrame(training.Step)
	t.gradient = t.newFrame(training.Gradient)
	t.update = t.newFrame(training.Update)
	return t
}

func (t *Trainer) newFrame(p *Program) *Frame {
	f := newFrame(t.model, p)
	f.weights = parts{unsafe.Pointer(unsafe.SliceData(t.weights))}
	f.renumber = t.renumber
	return f
}

// lock takes the model, and its weights if another trainer has changed them.
func (t *Trainer) lock() {
	m := t.model
	m.lock.Lock()
	t.recall()
	if m.trained != exporter(t.placed) {
		latest := m.latest()
		latest.file.ReadThrough(func() { t.exchange(latest.weights, toPlaced) })
		t.lacksStatistics = t.unfitted(latest.weights) > 0
		m.trained, t.phase = t.placed, idle
	}
}

// run runs one stage of a program.
func (t *Trainer) run(f *Frame, stage func(*Frame)) error {
	f.allowance = t.model.allowance()
	f.settings.rate = t.options.rate
	f.settings.step = int32(min(t.updates+1, math.MaxInt32))
	f.settings.epoch = float32(float64(t.updates-t.scheduleStart) / float64(max(t.options.epochSteps, 1)))
	f.settings.epochs = float32(t.options.epochs)
	for _, lookup := range t.training.Lookups {
		f.symbols[lookup.Rows] = t.orders[lookup.Weight].inUse
	}
	stage(f)
	return f.fault
}

// descend runs a stage that changes the weights.
func (t *Trainer) descend(f *Frame, stage func(*Frame)) error {
	if err := t.run(f, stage); err != nil {
		return err
	}
	t.updates++
	t.model.published.Store(nil)
	return nil
}

// begin checks a batch, and reports whether it goes through in one turn.
func (t *Trainer) begin(f *Frame, p *Program, b Records) (isOneTurn bool, err error) {
	t.phase = idle
	for _, lookup := range t.training.Lookups {
		t.orders[lookup.Weight].inUse = 0
	}
	switch {
	case t.fault != nil:
		return false, t.fault
	case b.count == 0:
		return false, errNoExamples
	case t.lacksStatistics:
		return false, errUnfitted
	case t.training.FollowsEpochs && t.options.epochSteps < 1:
		return false, errors.New("the net's schedule follows the epochs: give the trainer WithEpochSteps, or use Fit")
	}
	if err := cmp.Or(errTarget, t.options.check(), f.sort(p, b)); err != nil {
		return false, err
	}
	if t.training.MixesExamples && f.alike(0, b.count) < b.count {
		return false, errors.New("the examples of a batch must have the same lengths, because the net takes statistics over the batch")
	}
	return t.turn(f, b, 0) == b.count, nil
}

// turn returns how many of the sorted examples, from first on, go through together: those of equal lengths, unless they are too long.
func (t *Trainer) turn(f *Frame, b Records, first int) int {
	alike := f.alike(first, b.count)
	if len(t.net.Lengths) == 0 || t.training.MixesExamples {
		return alike
	}
	each := t.training.Gradient.fitting(f.lengths(first)).PerExample
	return min(alike, max(turnBytes/max(each, 1), 1))
}

// turnBytes is the workspace past which more examples in a turn would gain no speed. Tests lower it.
var turnBytes = 1 << 30

// forward returns the loss of some examples that are alike.
func (t *Trainer) forward(f *Frame, p *Program, b Records, first, count int) (float32, error) {
	if err := f.load(p, b, f, first, count); err != nil {
		return 0, err
	}
	f.settings.seed = int32(t.noise.Uint64())
	f.settings.share = float32(count) / float32(b.count)
	f.settings.isFirstTurn = 0
	if first == 0 {
		f.settings.isFirstTurn = 1
	}
	f.watch.restart()
	if err := t.run(f, f.program.Stages[0]); err != nil {
		return 0, err
	}
	loss := f.loss(f.program)
	if !isFinite(loss) {
		return loss, fmt.Errorf("%w but %v at step %d: %s", ErrNotFinite, loss, t.updates+1, t.trace(f, b, first, count))
	}
	return loss, nil
}

// differentiate returns the loss of a batch. Examples of different lengths take turns, and since they
// share one frame, each turn goes backward at once.
func (t *Trainer) differentiate(b Records) (float32, error) {
	f, p := t.gradient, t.training.Gradient
	isOneTurn, err := t.begin(f, p, b)
	if err != nil {
		return 0, err
	}
	total := 0.0
	for first := 0; first < b.count; {
		count := t.turn(f, b, first)
		loss, err := t.forward(f, p, b, first, count)
		if err == nil && !isOneTurn {
			err = t.run(f, f.program.Stages[1])
		}
		if err != nil {
			return loss, err
		}
		total += float64(loss) * float64(count)
		first += count
	}
	t.hasGradients = !isOneTurn
	return float32(total / float64(b.count)), nil
}

// Step learns from a batch and returns its loss before the update.
func (t *Trainer) Step(b Records) (float32, error) { return t.stepBy(t.training.Step, b) }

func (t *Trainer) stepBy(p *Program, b Records) (loss float32, err error) {
	t.lock()
	defer t.model.lock.Unlock()
	f := t.fused
	isOneTurn, err := t.begin(f, p, b)
	switch {
	case err != nil:
	case isOneTurn:
		if loss, err = t.forward(f, p, b, 0, b.count); err == nil {
			err = t.descend(f, f.program.Stages[1])
		}
	default:
		if loss, err = t.differentiate(b); err == nil {
			err = t.descend(t.update, t.training.Update.Stages[0])
		}
	}
	t.loan.isOffered = t.loan.isAllowed
	return loss, err
}

// Profile is Step, but returns the time that each of its steps took.
func (t *Trainer) Profile(examples Records) ([]time.Duration, error) {
	var watch stopwatch
	t.fused.watch = &watch
	_, err := t.Step(examples)
	t.fused.watch = nil
	if err == nil && watch.times == nil {
		err = errors.New("examples that take turns, as those of different lengths do, take no fused step, so there is none to profile")
	}
	return watch.times, err
}

// Forward returns the loss of a batch in training mode, and changes no weights.
func (t *Trainer) Forward(examples Records) (float32, error) {
	t.lock()
	defer t.model.lock.Unlock()
	loss, err := t.differentiate(examples)
	if err == nil {
		t.phase = afterForward
	}
	return loss, err
}

// Backward computes the gradients of the last Forward.
func (t *Trainer) Backward() error {
	t.lock()
	defer t.model.lock.Unlock()
	if t.phase != afterForward {
		return errors.New("each Backward must follow a Forward, with no change to the weights between")
	}
	if !t.hasGradients {
		if err := t.run(t.gradient, t.gradient.program.Stages[1]); err != nil {
			return err
		}
	}
	t.phase = afterBackward
	return nil
}

// Update applies the gradients of the last Backward, and updates running statistics.
func (t *Trainer) Update() error {
	t.lock()
	defer t.model.lock.Unlock()
	if t.phase != afterBackward {
		return errors.New("each Update must follow a Backward, with no change to the weights between")
	}
	if err := t.descend(t.update, t.training.Update.Stages[0]); err != nil {
		return err
	}
	t.phase = afterUpdate
	return nil
}
