package runtime

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
)

// Option changes how a Trainer works.
type Option func(*options)

type options struct {
	rate          float32
	seed          uint64
	batch, epochs int
	epochSteps    int
	report        func(Progress)
}

func (o *options) check() error {
	if !(o.rate >= 0 && o.rate <= math.MaxFloat32) || o.batch < 0 || o.epochs < 0 {
		return fmt.Errorf("cannot train with a rate of %v, batches of %d and %d epochs", o.rate, o.batch, o.epochs)
	}
	return nil
}

// WithRate sets the learning rate.
func WithRate(rate float32) Option { return func(o *options) { o.rate = rate } }

// WithSeed seeds shuffling and dropout.
func WithSeed(seed uint64) Option { return func(o *options) { o.seed = seed } }

// WithBatch sets the size of Fit's batches.
func WithBatch(size int) Option { return func(o *options) { o.batch = size } }

// WithEpochs sets how often Fit passes over the examples.
func WithEpochs(epochs int) Option { return func(o *options) { o.epochs = epochs } }

// WithEpochSteps tells a schedule how many calls of Step make an epoch.
func WithEpochSteps(steps int) Option { return func(o *options) { o.epochSteps = steps } }

// OnProgress has Fit call report after every step.
func OnProgress(report func(Progress)) Option { return func(o *options) { o.report = report } }

// Progress is how far Fit has come. An epoch ends when Done equals Examples.
type Progress struct {
	Epoch, Epochs  int // Epoch counts from 1
	Done, Examples int
	Loss           float32 // the mean so far in this epoch
}

// Fit trains on shuffled batches until the epochs are over or the context ends.
func (t *Trainer) Fit(ctx context.Context, examples Records) error {
	count := examples.count
	if err := t.options.check(); err != nil {
		return err
	}
	if count == 0 {
		return errNoExamples
	}
	if err := t.Calibrate(examples); err != nil {
		return err
	}
	most := cmp.Or(t.options.batch, count)
	if t.options.epochSteps = ceilDiv(count, most); most > 1 && count > most && count%most == 1 {
		t.options.epochSteps--
	}
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	shuffler := rand.New(&t.noise)
	for epoch := 1; epoch <= t.options.epochs; epoch++ {
		shuffler.Shuffle(count, func(i, j int) { order[i], order[j] = order[j], order[i] })
		for done, total := 0, 0.0; done < count; {
			if err := ctx.Err(); err != nil {
				return err
			}
			size := min(most, count-done)
			if size > 1 && count-done == size+1 {
				size++ // an example left on its own would have no batch statistics
			}
			loss, err := t.step(&batch{examples, order[done : done+size]})
			if err != nil {
				return fmt.Errorf("epoch %d: %w", epoch, err)
			}
			done, total = done+size, total+float64(loss)*float64(size)
			if t.options.report != nil {
				t.options.report(Progress{epoch, t.options.epochs, done, count, float32(total / float64(done))})
			}
		}
	}
	return nil
}
