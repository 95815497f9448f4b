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
	net        *Net
	tables     []float32
	threads    atomic.Int32
	pools      []pool // for each program that predicts
	shardPools []pool // for all but the first of each call's shards, so that no caller waits for those

	device atomic.Pointer[device] // nil for the CPU

	published atomic.Pointer[snapshot] // nil while only the trainer has the newest weights

	lock      sync.Mutex // held through each call of a trainer
	trained   exporter   // a trainer's copy of the weights, if that is the newest
	snapshots []*snapshot

	needsFloats bool // a trainer has been made
}

// exporter is a *placed. The interface keeps its code out of programs that only predict.
type exporter interface {
	export(weights tensors) error
	lend() *snapshot
}

func newModel(net *Net, tables []float32, weights weightSet) *Model {
	m := &Model{net: net, tables: tables, pools: make([]pool, net.Slots), shardPools: make([]pool, net.Slots)}
	m.publish(func(s *weightSet) { *s = weights })
	return m
}

// SetThreads limits the threads of each call. With 0 it uses up to GOMAXPROCS.
func (m *Model) SetThreads(limit int) { m.threads.Store(int32(min(max(limit, 0), 1<<20))) }

// Predict fills out from in. The batch program may be nil.
func (m *Model) Predict(one, many *Program, in, out Records) error {
	switch {
	case in.count != out.count:
		return fmt.Errorf("there are %d inputs but room for %d outputs", in.count, out.count)
	case in.count == 0:
		return nil
	}
	_, err := m.run(choose(one, many, in), in, out, nil)
	return err
}

// PredictOne is Predict for one example.
func (m *Model) PredictOne(one *Program, in, out Records) error {
	if in.count == 0 || out.count == 0 {
		return errNil
	}
	_, err := m.run(one, in, out, nil)
	return err
}

// Profile predicts and returns the time that each step took.
func (m *Model) Profile(one, many *Program, in, out Records) ([]time.Duration, error) {
	var watch stopwatch
	_, err := m.run(choose(one, many, in), in, out, &watch)
	return watch.times, err
}

// Loss returns the mean of the loss that p computes.
func (m *Model) Loss(p *Program, examples Records) (float32, error) {
	return m.run(p, examples, Records{}, nil)
}

var (
	errNoExamples = errors.New("there are no examples")
	errNil        = errors.New("the input or the output is nil")
)

func choose(one, many *Program, in Records) *Program {
	if many == nil || in.count == 1 {
		return one
	}
	return many
}

// run takes a batch through p, all with the same weights. Where there is no out, it returns the mean of p's loss.
func (m *Model) run(p *Program, b Records, out Records, watch *stopwatch) (float32, error) {
	if b.count == 0 {
		return 0, errNoExamples
	}
	if errTarget != nil {
		return 0, errTarget
	}
	p = m.onDevice(p, b.count)
	lease := m.acquire(&m.pools[p.Slot])
	defer lease.release()
	f := m.frameOf(lease, p)
	if f.snapshot.lost != nil {
		return 0, f.snapshot.lost
	}
	if err := f.sort(p, b); err != nil {
		return 0, err
	}
	if b.count == 1 && out.count == 1 && watch == nil && p.Screen == nil && p.Convoys == nil {
		return 0, f.predictAlone(p, b, out)
	}
	t := &f.shards
	t.program = p
	t.frames = append(t.frames[:0], f)
	t.leases = t.leases[:0]
	if b.count > 1 && watch == nil {
		defer t.release()
		m.addShards(t, lease.reading.Load(), b.count)
	}

	loss, err := t.predict(b, out, watch)
	if err == nil && len(t.extremes) > 0 {
		err = m.predictExtremes(t, lease.reading.Load(), b, out)
	}
	return float32(loss / float64(b.count)), err
}

// predictAlone takes one example. Forming shards would cost as much as a tiny net does.
func (f *Frame) predictAlone(p *Program, b Records, out Records) error {
	if err := f.load(p, b, f, 0, 1); err != nil {
		return err
	}
	p = f.program
	p.Stages[0](f)
	if f.fault != nil {
		return f.fault
	}
	f.get(p.Out, f, 0, out)
	return nil
}
