package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Peers is some processes that train one model together, each with all the examples.
type Peers interface {
	// Size returns how many there are.
	Size() int
	// Rank returns which of them this is, from 0.
	Rank() int
	// Sum waits for every process to call it, and replaces each value with its sum over them.
	Sum(values []float32) error
}

// joinPeers makes sure that all processes are at the same point of the same run.
func (r *run) joinPeers() error {
	// Bytes have exact sums.
	digest := crc32.ChecksumIEEE(fmt.Append(nil, r.saver.identity, r.updates))
	own := []float32{float32(byte(digest)), float32(byte(digest >> 8)), float32(byte(digest >> 16)), float32(digest >> 24)}
	mean := slices.Clone(own)
	if err := r.options.peers.Sum(mean); err != nil {
		return err
	}
	for i := range mean {
		mean[i] /= float32(r.division.ranks)
	}
	if !slices.Equal(mean, own) {
		return errors.New("the processes do not all have the same net, data, settings and checkpoint")
	}
	return r.copyFirstPeer()
}

// copyFirstPeer gives every process the weights of the first.
func (r *run) copyFirstPeer() error {
	shared := make([]float32, r.net.bytes()/floatBytes)
	if r.division.rank == 0 {
		r.model.view(func(latest *weightSet) { shared = slices.Concat(latest.weights...) })
	}
	if err := r.options.peers.Sum(shared); err != nil {
		return err
	}
	r.model.replace(func(s *weightSet) {
		for _, values := range s.writable(r.net) {
			shared = shared[copy(values, shared):]
		}
	})
	return nil
}

// stepTogether descends by the gradient of a whole batch. With it travel the wish to stop, the loss, and the rows
// of embeddings that are in use, which an optimiser may move even if their gradient is 0.
func (r *run) stepTogether(p *part) (float32, error) {
	loss, err := r.Forward(p.Records)
	if err != nil {
		return 0, err
	}
	if err = r.Backward(); err == nil {
		r.exchanged, err = r.AppendGradients(append(r.exchanged[:0], 0, loss))
	}
	marks := len(r.exchanged)
	r.exchanged = r.appendRowsInUse(r.exchanged)
	for i := range r.exchanged {
		r.exchanged[i] *= p.weight
	}
	if r.ctx.Err() != nil {
		r.exchanged[0] = 1
	}
	if err = cmp.Or(err, r.options.peers.Sum(r.exchanged)); err != nil {
		return 0, err
	}
	r.stopping = r.exchanged[0] > 0
	r.setRowsInUse(r.exchanged[marks:])
	return r.exchanged[1], cmp.Or(r.SetGradients(r.exchanged[2:marks]), r.Update())
}

// validateTogether gives each process some of the validation rows.
func (r *run) validateTogether() (float32, error) {
	if r.training.MixesExamples { // each has running statistics of its own
		if err := r.copyFirstPeer(); err != nil {
			return 0, err
		}
	}
	count, d, share := len(r.validation), r.division, []float32{0}
	if own := r.validation[count*d.rank/d.ranks : count*(d.rank+1)/d.ranks]; len(own) > 0 {
		loss, err := r.meanLoss(own)
		if err != nil {
			return 0, err
		}
		share[0] = loss * float32(len(own)) / float32(count)
	}
	err := r.options.peers.Sum(share)
	return share[0], err
}
