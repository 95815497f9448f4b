package runtime

import (
	goruntime "runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

// snapshot is one whole set of weights, in the layout of the weights file. It never changes while it is read.
type snapshot struct {
	weightSet
	preparation
	starts  parts
	holders atomic.Int32 // those that read it without a lease
	isLent  bool         // by a trainer, which cannot go on while it is read
}

func newSnapshot(net *Net) *snapshot {
	return &snapshot{
		preparation: preparation{packings: make([]packing, len(net.Packings)), serves: make([]atomic.Bool, net.Slots)},
		starts:      make(parts, len(net.Packings)+len(net.Weights)),
	}
}

// locate notes where the weights lie.
func (s *snapshot) locate() {
	for i, values := range s.weights {
		s.starts[len(s.packings)+i] = unsafe.Pointer(unsafe.SliceData(values))
	}
	for i, codes := range s.codes {
		if codes != nil {
			s.starts[len(s.packings)+i] = unsafe.Pointer(unsafe.SliceData(codes))
		}
	}
}

// acquire takes a lease that reads the latest weights.
func (m *Model) acquire(leases *pool) *lease {
	for {
		var taken *lease
		if s := m.published.Load(); s == nil {
			// These weights will do even if the trainer has moved on by now, as it may have every time.
			s = m.holdBriefly()
			taken = leases.take(s)
			s.release()
		} else {
			taken = leases.take(s)
			if taken != nil && m.published.Load() != s {
				taken.release() // a snapshot is not reused once a lease names it, but it may have been just before
				continue
			}
		}
		if taken != nil {
			return taken
		}
		goruntime.Gosched() // a goroutine that holds a lease is waiting for a core
	}
}

// hold returns the latest weights, and keeps them from being reused until their release.
func (m *Model) hold() *snapshot { return m.holdFrom((*Model).owned) }

// holdBriefly is hold for weights that may be a trainer's own.
func (m *Model) holdBriefly() *snapshot { return m.holdFrom((*Model).latest) }

func (m *Model) holdFrom(fetch func(*Model) *snapshot) *snapshot {
	m.lock.Lock()
	defer m.lock.Unlock()
	s := fetch(m)
	s.holders.Add(1)
	return s
}

func (s *snapshot) release() { s.holders.Add(-1) }

// frameOf readies the frame of a lease that has just been taken.
func (m *Model) frameOf(taken *lease, p *Program) *Frame {
	if taken.frame == nil {
		taken.frame = newFrame(m, p)
	}
	taken.frame.allowance = m.allowance()
	taken.reading.Load().attach(taken.frame, p)
	return taken.frame
}

// latest returns the newest weights, fetching them from the trainer if need be. The caller holds the lock.
func (m *Model) latest() *snapshot {
	if s := m.published.Load(); s != nil {
		return s
	}
	if s := m.trained.lend(); s != nil {
		m.published.Store(s)
		return s
	}
	return m.owned()
}

// owned is latest for weights that no trainer will want back.
func (m *Model) owned() *snapshot {
	if s := m.published.Load(); s == nil || s.isLent {
		m.publish(func(s *weightSet) { s.lost = m.trained.export(s.writable(m.net)) })
	}
	return m.published.Load()
}

// publish has fill set the weights of a snapshot that nobody reads, and makes that the latest. The caller holds the lock.
func (m *Model) publish(fill func(*weightSet)) {
	s := m.unreadSnapshot()
	s.lost = nil
	fill(&s.weightSet)
	m.reconcile(&s.weightSet)
	s.locate()
	if old := m.published.Swap(s); old != nil && old.file != s.file {
		old.file.Release()
	}
}

// reconcile gives weights of few bits the codes that prediction needs, and the floats that a trainer does.
func (m *Model) reconcile(s *weightSet) {
	switch codec := m.net.Codec; {
	case codec == nil:
	case s.file == nil:
		codec.roundAll(m.net, s)
	case m.needsFloats:
		codec.widenAll(m.net, s)
	}
}

// refresh is for a model that nobody else has, whose weights have been changed where they lie.
func (m *Model) refresh() {
	s := m.published.Load()
	m.reconcile(&s.weightSet)
	s.forgetPackings()
}

// keepFloats makes sure that the newest weights, and all later ones, have floats for a trainer.
func (m *Model) keepFloats() {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.net.Codec != nil && !m.needsFloats {
		m.needsFloats = true
		latest := m.latest()
		m.publish(func(s *weightSet) { s.assign(m.net, &latest.weightSet) })
	}
}

// view shows the newest weights to a function, which must not keep them.
func (m *Model) view(see func(*weightSet)) {
	m.lock.Lock()
	defer m.lock.Unlock()
	see(&m.latest().weightSet)
}

// replace publishes other weights. A trainer takes them up at its next call, and keeps its optimiser's state.
func (m *Model) replace(fill func(*weightSet)) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.publish(fill)
	m.trained = nil
}

// change is replace with an edited copy of the newest weights.
func (m *Model) change(edit func(tensors)) {
	m.replace(func(s *weightSet) {
		weights := s.writable(m.net)
		if old := m.published.Load(); old != nil {
			old.copyTo(weights)
			s.lost = old.lost
		} else {
			s.lost = m.trained.export(weights)
		}
		edit(weights)
	})
}

// SetWeights gives m the weights that another model of the same net has now.
func (m *Model) SetWeights(from *Model) {
	source := from.hold() // keeping its lock instead would let two models wait for each other
	defer source.release()
	m.replace(func(s *weightSet) { s.assign(m.net, &source.weightSet) })
}

// unreadSnapshot returns a snapshot to fill.
func (m *Model) unreadSnapshot() *snapshot {
	if i := slices.IndexFunc(m.snapshots, m.isSpare); i >= 0 {
		m.snapshots[i].forgetPackings()
		return m.snapshots[i]
	}
	s := newSnapshot(m.net)
	m.snapshots = append(m.snapshots, s)
	return s
}

// discardUnread frees the weights of the spare snapshots. The caller holds the lock.
func (m *Model) discardUnread() {
	for _, s := range m.snapshots {
		if m.isSpare(s) {
			s.discard()
			clear(s.starts[len(s.packings):])
		}
	}
}

func (m *Model) isSpare(s *snapshot) bool { return s != m.published.Load() && !m.isRead(s) }

// isRead looks at the holders first, since one may take a lease before it lets go.
func (m *Model) isRead(s *snapshot) bool {
	if s.holders.Load() > 0 {
		return true
	}
	for slot := range m.pools {
		for _, lease := range m.pools[slot].all() {
			if lease.reading.Load() == s {
				return true
			}
		}
	}
	return false
}
