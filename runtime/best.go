package runtime

import (
	"io"
	"path/filepath"

	"github.com/netc/netc/runtime/safetensors"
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
