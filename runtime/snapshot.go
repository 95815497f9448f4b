package runtime

import (
	goruntime "runtime"
	"sync"
	"sync/atomic"
)

// snapshot is one whole set of weights, in the layout of the weights file. It never changes while it is read.
type snapshot struct {
	weights  []float32
	prepared []packing    // for each program that predicts
	holders  atomic.Int32 // those that read it without a seat
}

type packing struct {
	ready  atomic.Bool
	lock   sync.Mutex
	memory []byte
}

// attach points a frame at the snapshot, first packing the weights if p has not met them yet.
func (s *snapshot) attach(f *Frame, p *Program) {
	f.set(Weights, asBytes(s.weights))
	prepared := &s.prepared[p.Packing]
	if p.Prepare != nil && !prepared.ready.Load() {
		prepared.lock.Lock()
		if !prepared.ready.Load() {
			if prepared.memory == nil {
				prepared.memory = allocate(p.Prepared)
			}
			f.set(Prepared, prepared.memory)
			p.Prepare(f)
			prepared.ready.Store(true)
		}
		prepared.lock.Unlock()
	}
	f.set(Prepared, prepared.memory)
}

// sit takes a seat that reads the latest weights.
func (m *Model) sit(seats *pool) *seat {
	for {
		var taken *seat
		if s := m.published.Load(); s == nil {
			// These weights will do even if the trainer has moved on by now, as it may have every time.
			s = m.hold()
			taken = seats.take(s)
			s.release()
		} else if taken = seats.take(s); taken != nil && m.published.Load() != s {
			taken.leave() // a snapshot is not reused once a seat names it, but it may have been just before
			continue
		}
		if taken != nil {
			return taken
		}
		goruntime.Gosched() // a goroutine that holds a seat is waiting for a core
	}
}

// hold returns the latest weights, and keeps them from being reused until their release.
func (m *Model) hold() *snapshot {
	m.lock.Lock()
	defer m.lock.Unlock()
	s := m.latest()
	s.holders.Add(1)
	return s
}

func (s *snapshot) release() { s.holders.Add(-1) }

// furnish readies the frame of a seat that has just been taken.
func (m *Model) furnish(taken *seat, p *Program) *Frame {
	if taken.frame == nil {
		taken.frame = newFrame(m, p)
	}
	taken.frame.threads = int(m.threads.Load())
	taken.reading.Load().attach(taken.frame, p)
	return taken.frame
}

// latest returns the newest weights, fetching them from the trainer if need be. The caller holds the lock.
func (m *Model) latest() *snapshot {
	if s := m.published.Load(); s != nil {
		return s
	}
	s := m.unreadSnapshot()
	m.trained.export(s.weights)
	m.published.Store(s)
	return s
}

// view shows the newest weights to a function, which must not keep them.
func (m *Model) view(see func(weights []float32)) {
	m.lock.Lock()
	defer m.lock.Unlock()
	see(m.latest().weights)
}

// change publishes an edited copy of the weights. A trainer takes them up at its next call, and keeps its optimiser's state.
func (m *Model) change(edit func(weights []float32)) {
	m.lock.Lock()
	defer m.lock.Unlock()
	old := m.latest()
	s := m.unreadSnapshot()
	copyInParts(s.weights, old.weights)
	edit(s.weights)
	m.trained = nil
	m.published.Store(s)
}

// SetWeights gives m the weights that another model of the same net has now.
func (m *Model) SetWeights(from *Model) {
	s := from.hold() // keeping its lock instead would let two models wait for each other
	defer s.release()
	m.change(func(weights []float32) { copyInParts(weights, s.weights) })
}

// dropTrained takes over a trainer's weights, so that the model does not keep the optimiser's state alive.
func (m *Model) dropTrained() { m.view(func([]float32) { m.trained = nil }) }

// unreadSnapshot returns a snapshot to fill.
func (m *Model) unreadSnapshot() *snapshot {
	for _, s := range m.snapshots {
		if s != m.published.Load() && !m.isRead(s) {
			for slot := range s.prepared {
				s.prepared[slot].ready.Store(false)
			}
			return s
		}
	}
	m.snapshots = append(m.snapshots, &snapshot{weights: allocateFloats(m.net.Size), prepared: make([]packing, m.net.Slots)})
	return m.snapshots[len(m.snapshots)-1]
}

// isRead looks at the holders first, since one may take a seat before it lets go.
func (m *Model) isRead(s *snapshot) bool {
	if s.holders.Load() > 0 {
		return true
	}
	for slot := range m.pools {
		for _, seat := range m.pools[slot].all() {
			if seat.reading.Load() == s {
				return true
			}
		}
	}
	return false
}
