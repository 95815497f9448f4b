package runtime

import (
	"io"
	"path/filepath"
)

func (r *run) keepBest() { r.model.view(r.keep) }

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

// spool returns a copy of some weights in a file, where each starts on a cache line.
func (r *run) spool(weights tensors) (weightSet, error) {
	padding := func(values []float32) int { return -floatBytes * len(values) & (cacheLine - 1) }
	file, err := Spool(filepath.Dir(r.options.checkpoint), func(w io.Writer) error {
		for _, values := range weights {
			if _, err := w.Write(asBytes(values)); err != nil {
				return err
			}
			if _, err := w.Write(make([]byte, padding(values))); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return weightSet{}, err
	}
	copied, rest := weightSet{file: file.closedWhenUnused()}, file.Bytes
	for _, values := range weights {
		copied.weights = append(copied.weights, asFloats(rest)[:len(values)])
		rest = rest[floatBytes*len(values)+padding(values):]
	}
	return copied, nil
}
