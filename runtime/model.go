package runtime

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Model is a net with weights. Any number of goroutines may use it at once.
type Model struct {
	net     *Net
	tables  []float32
	threads atomic.Int32
	pools   [programSlots]pool

	published atomic.Pointer[snapshot] // nil while only the trainer has the newest weights

	lock      sync.Mutex // held through each call of a trainer
	trainer   exporter   // the trainer whose memory holds the newest weights, if any
	snapshots []*snapshot
}

// exporter keeps the trainer out of programs that only predict.
type exporter interface{ export(weights []float32) }

// newModel returns a model and its weights, for the caller to fill.
func newModel(net *Net, tables []float32) (*Model, []float32) {
	m := &Model{net: net, tables: tables}
	s := m.unreadSnapshot()
	m.published.Store(s)
	return m, s.weights
}

// SetThreads limits the threads of each call. With 0 it uses up to GOMAXPROCS.
func (m *Model) SetThreads(limit int) { m.threads.Store(int32(min(max(limit, 0), 1<<20))) }

// Predict fills out from in, which hold the given numbers of examples. The batch program may be nil.
func (m *Model) Predict(one, batch *Program, in, out []float32, inputs, outputs int) error {
	switch {
	case inputs != outputs:
		return fmt.Errorf("there are %d inputs but room for %d outputs", inputs, outputs)
	case inputs == 0:
		return nil
	}
	_, err := m.run(choose(one, batch, inputs), in, out, inputs, nil)
	return err
}

// PredictOne is Predict for one example.
func (m *Model) PredictOne(one *Program, in, out []float32) error {
	if in == nil || out == nil {
		return errors.New("the input or the output is nil")
	}
	_, err := m.run(one, in, out, 1, nil)
	return err
}

// Profile predicts and returns the time that each step took.
func (m *Model) Profile(one, batch *Program, in []float32, inputs int) ([]time.Duration, error) {
	if inputs == 0 {
		return nil, errNoExamples
	}
	var watch stopwatch
	p := choose(one, batch, inputs)
	_, err := m.run(p, in, make([]float32, inputs*width(p.Out)), inputs, &watch)
	return watch.times, err
}

// Loss returns the mean of the loss that p computes.
func (m *Model) Loss(p *Program, examples []float32, count int) (float32, error) {
	if count == 0 {
		return 0, errNoExamples
	}
	total, err := m.run(p, examples, nil, count, nil)
	return float32(total / float64(count)), err
}

var errNoExamples = errors.New("there are no examples")

func choose(one, batch *Program, examples int) *Program {
	if batch == nil || examples == 1 {
		return one
	}
	return batch
}

// run takes near-equal chunks of the examples through p, all with the same weights.
// Where there is no out, it returns the sum of p's loss over the examples.
func (m *Model) run(p *Program, in, out []float32, examples int, watch *stopwatch) (loss float64, err error) {
	seat := m.sit(p)
	defer seat.reading.Store(nil)
	f, inWidth, outWidth, chunk := seat.frame, width(p.In), width(p.Out), examples
	if examples > p.Batch {
		chunks := (examples + p.Batch - 1) / p.Batch
		chunk = (examples + chunks - 1) / chunks
	}
	for first := 0; first < examples; first += chunk {
		count := min(chunk, examples-first)
		f.begin(p, count)
		for i := range count {
			if err := f.put(p.In, i, in[(first+i)*inWidth:], first+i); err != nil {
				return 0, err
			}
		}
		f.watch = watch
		watch.restart()
		p.Stages[0](f)
		f.watch = nil
		if out == nil {
			loss += float64(count) * float64(f.field(&p.Out[0], 0)[0])
			continue
		}
		for i := range count {
			f.get(p.Out, i, out[(first+i)*outWidth:])
		}
	}
	return loss, nil
}
