package runtime

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// Training describes how a net learns.
type Training struct {
	Step    *Program    // forward, then backward with the update fused in
	Unfused *Program    // forward, backward and update
	Size    int         // of the Weights region of both
	Weights []Placement // one for each of the Net's

	Rate          float32
	Batch, Epochs int
}

// Placement says how a trainer lays out a weight: element i is at Start + Σ Strides[axis]·i[axis], except that
// if PanelWidth is not 0, the index along PanelAxis is cut into runs of that width, PanelStride apart.
type Placement struct {
	Start                              int
	Gradient                           int // where its gradient starts, in the same layout; -1 if it does not learn
	Strides                            []int
	PanelAxis, PanelWidth, PanelStride int
}

// exchange copies a row-major tensor from or to its place, and returns what is left of it.
func (p *Placement) exchange(placed, plain []float32, shape []int, toPlain bool) []float32 {
	if len(shape) == 0 {
		if toPlain {
			plain[0] = placed[0]
		} else {
			placed[0] = plain[0]
		}
		return plain[1:]
	}
	axis := len(p.Strides) - len(shape)
	for i := range shape[0] {
		offset := i * p.Strides[axis]
		if p.PanelWidth > 0 && axis == p.PanelAxis {
			offset = i/p.PanelWidth*p.PanelStride + i%p.PanelWidth
		}
		plain = p.exchange(placed[offset:], plain, shape[1:], toPlain)
	}
	return plain
}

// Trainer changes a model's weights. One goroutine at a time may use it.
type Trainer struct {
	model    *Model
	training *Training
	options  options

	weights        []float32
	fused, unfused *Frame
	noise          rand.PCG
	updates        int32
	progress       progress
}

// progress is how far Forward, Backward and Update have come.
type progress uint8

const (
	idle progress = iota
	afterForward
	afterBackward
	afterUpdate
)

// NewTrainer returns a trainer whose optimiser starts fresh.
func NewTrainer(m *Model, training *Training, given ...Option) *Trainer {
	t := &Trainer{
		model: m, training: training, weights: allocate(training.Size),
		options: options{rate: training.Rate, batch: training.Batch, epochs: training.Epochs},
		fused:   newFrame(training.Step, m.tables),
	}
	for _, option := range given {
		option(&t.options)
	}
	t.noise.Seed(t.options.seed, 1)
	return t
}

func (t *Trainer) export(weights []float32) { t.exchange(weights, true) }

func (t *Trainer) exchange(weights []float32, toPlain bool) {
	for i := range t.training.Weights {
		w, p := &t.model.net.Weights[i], &t.training.Weights[i]
		p.exchange(t.weights[p.Start:], w.in(weights), w.Shape, toPlain)
	}
}

// lock takes the model, and its weights if another trainer has changed them.
func (t *Trainer) lock() {
	m := t.model
	m.lock.Lock()
	if m.trainer != exporter(t) {
		t.exchange(m.latest().weights, false)
		m.trainer, t.progress = t, idle
	}
}

// batch is some examples: the first count, or those that order lists.
type batch struct {
	words []float32
	count int
	order []int
}

// ErrNotFinite is what Step, Forward and Fit wrap when the loss is infinite or NaN. The weights stay as they were.
var ErrNotFinite = errors.New("the loss is not finite")

func (t *Trainer) forward(f *Frame, p *Program, b batch) (float32, error) {
	t.progress = idle
	if err := t.options.check(); err != nil {
		return 0, err
	}
	if b.count == 0 {
		return 0, errNoExamples
	}
	f.begin(p, b.count)
	f.set(Weights, t.weights)
	words := width(p.In)
	for i := range b.count {
		number := i
		if b.order != nil {
			number = b.order[i]
		}
		if err := f.put(p.In, i, b.words[number*words:], number); err != nil {
			return 0, err
		}
	}
	f.threads = int(t.model.threads.Load())
	f.settings.rate, f.settings.step, f.settings.seed = t.options.rate, min(t.updates, math.MaxInt32-1)+1, int32(t.noise.Uint64())
	f.watch.restart()
	p.Stages[0](f)
	loss := f.field(&p.Out[0], 0)[0]
	if math.IsNaN(float64(loss)) || math.IsInf(float64(loss), 0) {
		return loss, fmt.Errorf("%w but %v at step %d: look for such values in the data, or lower the rate", ErrNotFinite, loss, f.settings.step)
	}
	return loss, nil
}

// update runs a program's last stage.
func (t *Trainer) update(f *Frame, p *Program) {
	p.Stages[len(p.Stages)-1](f)
	t.updates = f.settings.step
	t.model.published.Store(nil)
}

// Step learns from a batch and returns its loss before the update.
func (t *Trainer) Step(examples []float32, count int) (float32, error) {
	return t.step(batch{words: examples, count: count})
}

func (t *Trainer) step(b batch) (float32, error) {
	t.lock()
	defer t.model.lock.Unlock()
	loss, err := t.forward(t.fused, t.training.Step, b)
	if err == nil {
		t.update(t.fused, t.training.Step)
	}
	return loss, err
}

// Profile is Step, but returns the time that each of its steps took.
func (t *Trainer) Profile(examples []float32, count int) ([]time.Duration, error) {
	var watch stopwatch
	t.fused.watch = &watch
	_, err := t.Step(examples, count)
	t.fused.watch = nil
	return watch.times, err
}

// Forward returns the loss of a batch in training mode, and changes no weights.
func (t *Trainer) Forward(examples []float32, count int) (float32, error) {
	t.lock()
	defer t.model.lock.Unlock()
	if t.unfused == nil {
		t.unfused = newFrame(t.training.Unfused, t.model.tables)
	}
	loss, err := t.forward(t.unfused, t.training.Unfused, batch{words: examples, count: count})
	if err == nil {
		t.progress = afterForward
	}
	return loss, err
}

// Backward computes the gradients of the last Forward.
func (t *Trainer) Backward() error {
	t.lock()
	defer t.model.lock.Unlock()
	if t.progress != afterForward {
		return errors.New("each Backward must follow a Forward, with no change to the weights between")
	}
	t.training.Unfused.Stages[1](t.unfused)
	t.progress = afterBackward
	return nil
}

// Update applies the gradients of the last Backward, and updates running statistics.
func (t *Trainer) Update() error {
	t.lock()
	defer t.model.lock.Unlock()
	if t.progress != afterBackward {
		return errors.New("each Update must follow a Backward, with no change to the weights between")
	}
	t.update(t.unfused, t.training.Unfused)
	t.progress = afterUpdate
	return nil
}

// Gradient returns a copy of a parameter's gradient from the last Backward, in row-major order.
func (t *Trainer) Gradient(name string) ([]float32, error) {
	var learners []string
	for i := range t.training.Weights {
		w, p := &t.model.net.Weights[i], &t.training.Weights[i]
		switch {
		case p.Gradient < 0:
		case w.Name != name:
			learners = append(learners, w.Name)
		case t.progress < afterBackward:
			return nil, errors.New("there are no gradients: call Forward and then Backward")
		default:
			gradient := make([]float32, w.len())
			p.exchange(t.weights[p.Gradient:], gradient, w.Shape, true)
			return gradient, nil
		}
	}
	return nil, fmt.Errorf("no parameter %q is learned; those that are: %q", name, learners)
}
