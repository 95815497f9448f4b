package runtime

import goruntime "runtime"

// SetWeights gives m the weights that another model of the same net has now.
func (m *Model) SetWeights(from *Model) {
	held := from.hold()
	defer held.reading.Store(nil)
	m.change(func(weights []float32) { copyInParts(weights, held.reading.Load().weights) })
}

// hold takes a seat to keep the latest weights from being reused.
// Keeping the lock instead would let two models wait for each other.
func (m *Model) hold() *seat {
	for ; ; goruntime.Gosched() {
		m.lock.Lock()
		held := m.pools[0].take(m.latest())
		if m.lock.Unlock(); held != nil {
			return held
		}
	}
}
