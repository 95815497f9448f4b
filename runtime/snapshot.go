package runtime

import (
	goruntime "runtime"
	"sync"
	"sync/atomic"
)

// snapshot is one whole set of weights, in the layout of the weights file. It never changes while it is read.
type snapshot struct {
	weights  []float32
	prepared []packing // for each program that predicts
}

type packing struct {
	ready  atomic.Bool
	lock   sync.Mutex
	memory []float32
}

// attach points a frame at the snapshot, first packing the weights if p has not met them yet.
func (s *snapshot) attach(f *Frame, p *Program) {
	f.set(Weights, s.weights)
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

// sit returns a seat that reads the latest weights, ready to run p.
func (m *Model) sit(p *Program) *seat {
	for {
		s := m.published.Load()
		if s == nil {
			m.lock.Lock()
			s = m.latest()
			m.lock.Unlock()
		}
		taken := m.pools[p.Slot].take(s)
		if taken == nil {
			goruntime.Gosched() // a goroutine that holds a seat is waiting for a core
			continue
		}
		// Once the seat names it, a snapshot is not reused; but it may have been just before.
		if m.published.Load() != s {
			taken.reading.Store(nil)
			continue
		}
		m.furnish(taken, p)
		return taken
	}
}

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
	m.trainer.export(s.weights)
	m.published.Store(s)
	return s
}

// change publishes an edited copy of the weights. A trainer takes them up at its next call, and keeps its optimiser's state.
func (m *Model) change(edit func(weights []float32)) {
	m.lock.Lock()
	defer m.lock.Unlock()
	old := m.latest()
	s := m.unreadSnapshot()
	copyInParts(s.weights, old.weights)
	edit(s.weights)
	m.trainer = nil
	m.published.Store(s)
}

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
	m.snapshots = append(m.snapshots, &snapshot{allocate(m.net.Size), make([]packing, m.net.Slots)})
	return m.snapshots[len(m.snapshots)-1]
}

func (m *Model) isRead(s *snapshot) bool {
	for slot := range m.pools {
		for _, seat := range m.pools[slot].all() {
			if seat.reading.Load() == s {
				return true
			}
		}
	}
	return false
}
