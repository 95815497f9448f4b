package runtime

import (
	"fmt"
	"math"
)

// Option changes how a Trainer works.
type Option func(*options)

type options struct {
	rate            float32
	seed            uint64
	batch, epochs   int
	epochSteps      int
	validation      float64
	isValidationSet bool
	times, groups   []int64 // of each example, or nil
	patience        int
	report          func(Progress)
	solve           func(Problem) error
	peers           Peers
	card            *int // the number of a GPU, or nil
	checkpoint      string
	digests         map[string]string
}

// defaultValidation is the fraction for a trainer that has patience, as it is in the language.
const defaultValidation = 0.1

func newOptions(training *Training, given []Option) options {
	o := options{
		rate: training.Rate, batch: training.Batch, epochs: training.Epochs,
		validation: training.Validation, patience: training.Patience,
	}
	for _, option := range given {
		option(&o)
	}
	if o.patience > 0 && o.validation == 0 && !o.isValidationSet {
		o.validation = defaultValidation
	}
	return o
}

func (o *options) setLength(epochs, patience int) { o.epochs, o.patience = epochs, patience }

func (o *options) check() error {
	switch {
	case !(o.rate >= 0 && o.rate <= math.MaxFloat32) || o.batch < 0 || o.epochs < 0:
		return fmt.Errorf("cannot train with a rate of %v, batches of %d and %d epochs", o.rate, o.batch, o.epochs)
	case !(o.validation >= 0 && o.validation < 1) || o.patience < 0:
		return fmt.Errorf("cannot train with %v of the examples for validation and a patience of %d", o.validation, o.patience)
	}
	return nil
}

// WithRate sets the learning rate.
func WithRate(rate float32) Option { return func(o *options) { o.rate = rate } }

// WithSeed seeds shuffling and dropout.
func WithSeed(seed uint64) Option { return func(o *options) { o.seed = seed } }

// WithBatch sets the size of Fit's batches; 0 is all the examples.
func WithBatch(size int) Option { return func(o *options) { o.batch = size } }

// WithEpochs sets how often Fit passes over the examples.
func WithEpochs(epochs int) Option { return func(o *options) { o.epochs = epochs } }

// WithEpochSteps tells a schedule how many calls of Step make an epoch.
func WithEpochSteps(steps int) Option { return func(o *options) { o.epochSteps = steps } }

// WithValidation has Fit keep a fraction of the examples out of training, and end with the weights that suit them best.
func WithValidation(fraction float64) Option {
	return func(o *options) { o.validation, o.isValidationSet = fraction, true }
}

// WithTimes gives the time of each example, so that Fit validates on the latest.
func WithTimes(times []int64) Option { return func(o *options) { o.times = times } }

// WithGroups gives the group of each example, so that Fit validates on whole groups.
func WithGroups[Group comparable](groups []Group) Option {
	var numbered []int64
	numbers := map[Group]int64{}
	for _, group := range groups {
		if _, isKnown := numbers[group]; !isKnown {
			numbers[group] = int64(len(numbers))
		}
		numbered = append(numbered, numbers[group])
	}
	return func(o *options) { o.groups = numbered }
}

// WithPatience has Fit stop after some epochs without a lower loss.
func WithPatience(epochs int) Option { return func(o *options) { o.patience = epochs } }

// OnProgress has Fit call report after every step.
func OnProgress(report func(Progress)) Option { return func(o *options) { o.report = report } }

// WithSolver has Fit leave the descent to solve.
func WithSolver(solve func(Problem) error) Option { return func(o *options) { o.solve = solve } }

// WithPeers has Fit share each step with other processes.
func WithPeers(peers Peers) Option { return func(o *options) { o.peers = peers } }

// WithCheckpoint has Fit keep its progress in a file, and go on from that if it exists.
func WithCheckpoint(path string) Option { return func(o *options) { o.checkpoint = path } }

// WithDigests names further things that a checkpoint must share with the run that resumes it.
// One for DataDigest saves Fit a pass over the examples.
func WithDigests(digests map[string]string) Option { return func(o *options) { o.digests = digests } }
