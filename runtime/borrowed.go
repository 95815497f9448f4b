package runtime

import (
	"io"
	"path/filepath"

	"github.com/netc/netc/runtime/safetensors"
)

// This file lets Fit judge and keep weights without more copies of large tables than the trainer's own.

// largeWeights is the size from which a copy of weights costs more in memory than avoiding it does in time. Tests lower it.
var largeWeights = 16 << 20

// borrow returns a private model over tensors that others own. After a change to those, it must repack.
func (m *Model) borrow(weights tensors) *Model {
	borrower := newModel(m.net, m.tables, weightSet{weights: weights})
	borrower.threads.Store(m.threads.Load())
	return borrower
}

func (m *Model) repack() { m.published.Load().forgetPackings() }

// hasLargeTables reports whether most of the weights are in lookups, and are many.
func (t *Trainer) hasLargeTables() bool {
	size := 0
	for _, l := range t.training.Lookups {
		size += floatBytes * t.net.Weights[l.Weight].len()
	}
	return size >= largeWeights && 2*size > t.net.bytes()
}

// takeOver leaves the trainer with the only copy of the weights, if a preview can judge them there.
func (r *run) takeOver() {
	if !r.hasLargeTables() {
		return
	}
	r.lock()
	defer r.model.lock.Unlock()
	r.model.published.Store(nil)
	r.model.discardUnread()
	r.preview = preview{}
}

// preview is a model that reads a trainer's tables where they lie, between two of its steps.
type preview struct {
	*Model
	updates int64 // that its other weights have had
}

// current returns a model with the newest weights, which serves until the trainer's next call.
func (r *run) current() *Model {
	m := r.model
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.published.Load() != nil || m.trained != exporter(r.placed) || !r.hasLargeTables() {
		r.preview.updates = -1
		return m
	}
	r.sortRows()
	if r.preview.Model == nil {
		weights := make(tensors, len(r.net.Weights))
		for i := range weights {
			weights[i] = r.inPlace(i, &r.training.Weights[i])
		}
		r.preview = preview{m.borrow(r.net.complete(weights)), -1}
	}
	if r.preview.updates != r.updates {
		for i, values := range r.preview.published.Load().weights {
			if at := &r.training.Weights[i]; r.inPlace(i, at) == nil {
				r.exchangeTensor(i, at, values, toPlain)
			}
		}
		r.preview.repack()
		r.preview.updates = r.updates
	}
	return r.preview.Model
}

// inPlace returns a weight, or some state that goes with it, if the trainer has it as the weights file does. Otherwise it returns nil.
func (p *placed) inPlace(weight int, at *Placement) []float32 {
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

func (r *run) keepBest() { r.current().view(r.keep) }

// keep makes some weights the best. Large tables go to a file beside the checkpoint, if there is room for them there.
func (r *run) keep(best *weightSet) {
	if outdated := r.spooled; outdated != nil {
		r.spooled = nil
		outdated.Close() // the collector might not come before the disk is full
	}
	if best.file == nil && r.options.checkpoint != "" && r.hasLargeTables() {
		if spooled, err := r.spool(best.weights); err == nil {
			r.best, r.spooled = spooled, spooled.file
			return
		}
	}
	r.best.assign(r.net, best)
}

// restoreBest hands the best weights over to the model.
func (r *run) restoreBest() {
	r.model.replace(func(s *weightSet) { *s = r.best })
	r.best, r.spooled = weightSet{}, nil
}

func (r *run) spool(weights tensors) (weightSet, error) {
	file, err := Spool(filepath.Dir(r.options.checkpoint), func(w io.Writer) error {
		_, err := safetensors.EncodeWeights(w, r.net.named(weights), nil)
		return err
	})
	if err != nil {
		return weightSet{}, err
	}
	return r.net.decode(file.closedWhenUnused(), fromAnySource, worthMapping)
}
