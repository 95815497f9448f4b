package runtime

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/netc/netc/runtime/atomicfile"
	"github.com/netc/netc/runtime/safetensors"
)

// A checkpoint is a weights file with more in it. Later releases must read every earlier format,
// so it holds nothing that the compiler chooses: tensors go by name, in the layout of the weights file.
const (
	checkpointKey    = "netc.checkpoint" // its format; also the prefix of its other keys
	checkpointFormat = "1"
	positionKey      = checkpointKey + ".position"
	positionFormat   = "updates=%v epochs=%v examples=%v total_loss=%v best_epoch=%v best_loss=%v"
	refitKey         = checkpointKey + ".refit" // only for a net that has one
	refitFormat      = "epochs=%v begun=%v"
	statePrefix      = "optimiser/"
	bestPrefix       = "best/"
)

// State is one of the optimiser's tensors for a weight.
type State struct {
	Name   string
	Weight int
	Placement
}

// saver says when the next checkpoint is due.
type saver struct {
	identity []fact
	isDue    *atomic.Bool // reading the clock would slow the steps of a small net; apart, since a stopped timer may keep it alive for long
	timer    *time.Timer
}

func (s *saver) wait(d time.Duration) {
	isDue := s.isDue
	isDue.Store(false)
	s.timer = time.AfterFunc(d, func() { isDue.Store(true) })
}

func (s *saver) stop() {
	if s.timer != nil {
		s.timer.Stop()
	}
}

// resume goes on from the checkpoint, if there is one.
func (r *run) resume() (err error) {
	path := r.options.checkpoint
	if r.options.solve != nil || path == "" && r.options.peers == nil {
		return nil
	}
	if r.saver.identity, err = r.identify(); err != nil || path == "" {
		return err
	}
	r.saver.wait(time.Second)
	file, err := MapOpened(os.Open(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		defer file.Close()
		file.ReadThrough(func() { err = r.restore(file.Bytes) })
	}
	if err != nil {
		return fmt.Errorf("cannot resume from %s: %w", path, err)
	}
	return nil
}

func (r *run) restore(content []byte) error {
	file, err := safetensors.ParseWeights(content)
	if err != nil {
		return err
	}
	if err := r.checkIdentity(file.Metadata); err != nil {
		return err
	}
	updates, steps, err := r.restorePosition(file.Metadata)
	if err != nil {
		return err
	}
	r.hasBest = slices.ContainsFunc(file.Tensors, func(t safetensors.Tensor) bool { return strings.HasPrefix(t.Name, bestPrefix) })
	stored, err := file.Match(r.checkpointed(nil, nil, nil), r.net.Metadata)
	if err != nil {
		return err
	}
	r.updates, r.scheduleStart = updates, updates-steps
	r.restoreTensors(stored)
	return nil
}

// restorePosition returns how many updates the trainer had made in all, and how many of them in this run.
func (r *run) restorePosition(metadata map[string]string) (updates, steps int64, err error) {
	p := &r.position
	_, err = fmt.Sscanf(metadata[positionKey], positionFormat, &updates, &p.epoch, &p.done, &p.total, &p.bestEpoch, &p.bestLoss)
	if r.training.Refits && err == nil {
		_, err = fmt.Sscanf(metadata[refitKey], refitFormat, &p.refitEpochs, &p.isRefit)
	}
	if p.isRefit {
		r.enterRefit()
	}
	if len(r.order) <= p.done && p.done < r.examples.count-len(r.validation) {
		// The run that saved this trained on the gap before the validation rows. This one has a last batch left.
		last := (r.division.batches(len(r.order)) - 1) * r.division.size
		p.total *= float64(last) / float64(p.done)
		p.done = last
	}
	steps = int64(p.epoch)*int64(r.options.epochSteps) + int64(p.done/r.division.size)
	if err != nil || min(p.epoch, p.done, p.bestEpoch) < 0 || p.done >= len(r.order) || updates < steps {
		return 0, 0, fmt.Errorf("the file is corrupt: its position is %q", metadata[positionKey])
	}
	return updates, steps, nil
}

// restoreTensors takes those that checkpointed names, in its order.
func (r *run) restoreTensors(stored []safetensors.Tensor) {
	weights, state := stored[:len(r.net.Weights)], stored[len(r.net.Weights):]
	r.model.replace(func(s *weightSet) {
		for i, values := range s.writable(r.net) {
			weights[i].Floats(values)
		}
	})
	r.takeOver()
	for i := range r.training.State {
		s := &r.training.State[i]
		r.exchangeTensor(s.Weight, &s.Placement, state[i].Values(), toPlaced)
	}
	if r.hasBest {
		best := make(tensors, len(weights))
		for i, t := range state[len(r.training.State):] {
			best[i] = t.Values()
		}
		r.keep(&weightSet{weights: best})
	}
}

func (r *run) checkIdentity(metadata map[string]string) error {
	switch format, ok := metadata[checkpointKey]; {
	case !ok || metadata[safetensors.ChecksumKey] == "":
		return errors.New("the file is not a checkpoint")
	case format != checkpointFormat:
		return fmt.Errorf("it is in format %q, but this netc reads only up to format %s; upgrade netc", format, checkpointFormat)
	}
	var differences []string
	for _, f := range r.saver.identity {
		// A checkpoint from before a setting existed says nothing of it.
		if recorded, ok := metadata[f.key()]; ok && recorded != f.value {
			differences = append(differences, f.contrast(recorded))
		}
	}
	if differences != nil {
		return errors.New("it was made with " + strings.Join(differences, "; and with "))
	}
	return nil
}

// checkpointed names what a checkpoint holds. Without tensors, it has no values.
func (r *run) checkpointed(weights, state, best tensors) []safetensors.Weight {
	all := r.net.named(weights)
	for i, s := range r.training.State {
		named := safetensors.Weight{Name: statePrefix + s.Name, Shape: r.net.Weights[s.Weight].Shape, Domain: safetensors.NotNaN}
		if state != nil {
			named.Values = state[i]
		}
		all = append(all, named)
	}
	if r.hasBest {
		for _, w := range r.net.named(best) {
			w.Name = bestPrefix + w.Name
			all = append(all, w)
		}
	}
	return all
}

// plainState returns the optimiser's state in the layout of the weights file, until the trainer's next call.
func (t *Trainer) plainState() tensors {
	state := make(tensors, len(t.training.State))
	for i := range state {
		s := &t.training.State[i]
		state[i] = t.inPlace(s.Weight, &s.Placement)
		if state[i] == nil {
			state[i] = make([]float32, t.net.Weights[s.Weight].len())
			t.exchangeTensor(s.Weight, &s.Placement, state[i], toPlain)
		}
	}
	return state
}

// save replaces the checkpoint, and puts the next one off for long enough that they cost little.
func (r *run) save() error {
	if r.options.checkpoint == "" || r.division.rank > 0 {
		return nil
	}
	start := time.Now()
	if err := r.checkWeights(); err != nil {
		return err
	}
	metadata := map[string]string{
		checkpointKey: checkpointFormat,
		positionKey:   fmt.Sprintf(positionFormat, r.updates, r.epoch, r.done, r.total, r.bestEpoch, r.bestLoss),
	}
	if r.training.Refits {
		metadata[refitKey] = fmt.Sprintf(refitFormat, r.refitEpochs, r.isRefit)
	}
	maps.Copy(metadata, r.net.record())
	for _, f := range r.saver.identity {
		metadata[f.key()] = f.value
	}
	latest := r.model.holdBriefly()
	defer latest.release()
	if err := r.write(r.checkpointed(latest.weights, r.plainState(), r.best.weights), metadata); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	r.saver.stop()
	const leastPause, pausePerSave = 2 * time.Second, 50
	r.saver.wait(max(leastPause, pausePerSave*time.Since(start)))
	return nil
}

func (r *run) write(weights []safetensors.Weight, metadata map[string]string) error {
	file, err := atomicfile.Create(r.options.checkpoint)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffered := bufio.NewWriter(file)
	_, err = safetensors.EncodeWeights(r.best.file.Paced(buffered), weights, metadata)
	if err := cmp.Or(err, buffered.Flush()); err != nil {
		return err
	}
	return file.Commit()
}
