package runtime

import "time"

// loan is a snapshot that reads a trainer's tables where they lie, between two steps of Fit.
// A copy of large tables would cost as much memory again, and the time of thousands of steps.
type loan struct {
	*snapshot      // nil until the first time
	isAllowed bool // Fit is running, and the tables are large
	isOffered bool // the trainer has no gradients, which would not survive sorting the rows
}

// hasLargeTables reports whether most of the weights are in lookups, are many, and are read by prediction as floats.
func (t *Trainer) hasLargeTables() bool {
	const large = 16 << 20
	size := 0
	for _, l := range t.training.Lookups {
		size += floatBytes * t.net.Weights[l.Weight].len()
	}
	return t.net.Codec == nil && size >= large && 2*size > t.net.bytes()
}

// takeOver leaves the trainer with the only copy of the weights, if it is worth lending them from there.
func (t *Trainer) takeOver() {
	if !t.hasLargeTables() {
		return
	}
	t.lock()
	defer t.model.lock.Unlock()
	t.sortRows()
	t.phase = idle
	t.loan.isAllowed, t.loan.isOffered = true, true
	t.model.published.Store(nil)
	t.model.discardUnread()
}

// handBack gives the model weights of its own, so that it does not keep the optimiser's state alive.
func (t *Trainer) handBack() {
	m := t.model
	m.lock.Lock()
	defer m.lock.Unlock()
	s := m.owned()
	m.trained, t.loan.isAllowed = nil, false
	if t.loan.snapshot != nil { // frames that have read it point into the trainer's memory
		for slot := range m.pools {
			m.pools[slot].dropFrames(s)
			m.shardPools[slot].dropFrames(s)
		}
	}
}

// lend returns a snapshot of the trainer's own memory, or nil if it has none to offer.
func (p *placed) lend() *snapshot {
	if !p.loan.isOffered {
		return nil
	}
	p.sortRows()
	if p.loan.snapshot == nil {
		weights := make(tensors, len(p.net.Weights))
		for i := range weights {
			weights[i] = p.inPlace(i, &p.training.Weights[i])
		}
		p.loan.snapshot = newSnapshot(p.net)
		p.loan.weights = p.net.complete(weights)
		p.loan.isLent = true
		p.loan.locate()
	}
	for i, values := range p.loan.weights {
		if at := &p.training.Weights[i]; p.inPlace(i, at) == nil {
			p.exchangeTensor(i, at, values, toPlain)
		}
	}
	p.loan.forgetPackings()
	return p.loan.snapshot
}

// recall ends a loan, and waits for the calls that still read it. The caller holds the model's lock.
func (t *Trainer) recall() {
	t.loan.isOffered = false
	if lent := t.loan.snapshot; lent != nil {
		t.model.published.CompareAndSwap(lent, nil)
		const shortPrediction = 50 * time.Microsecond
		for t.model.isRead(lent) {
			time.Sleep(shortPrediction)
		}
	}
}

// inPlace returns a weight, or some state that goes with it, if the trainer has it as the weights file does. Otherwise it returns nil.
func (p *placed) inPlace(weight int, at *Placement) []float32 {
	if p.remote != nil {
		return nil
	}
	if order := p.orders[weight]; at.PanelWidth > 0 || order != nil && order.isShuffled {
		return nil
	}
	shape, size := p.net.Weights[weight].Shape, 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if shape[axis] > 1 && at.Strides[axis] != size {
			return nil
		}
		size *= shape[axis]
	}
	return p.weights[at.Start:][:size]
}
