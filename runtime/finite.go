package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrNotFinite is what Step, Forward and Fit wrap when the loss is infinite or NaN.
var ErrNotFinite = errors.New("the loss is not finite")

var errGradientNotFinite = notFinite("the gradient is not finite at the starting weights")

// notFinite is ErrNotFinite for other things than the loss.
type notFinite string

func (e notFinite) Error() string { return string(e) }
func (notFinite) Unwrap() error   { return ErrNotFinite }

func isFinite(x float32) bool { return math.Float32bits(x)&0x7f800000 != 0x7f800000 }

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !isFinite(x) })
}

// Layer is a step of the forward pass, and the buffers that it uses.
type Layer struct {
	Label  string
	Reads  []Address
	Writes []Buffer
}

// taint says how a buffer came to hold values that are not finite.
type taint struct {
	layer, cause string // where the values first arose, and what to do about it
	writer       int    // the step that put them in this buffer
	isRead       bool   // if so, another step that writes there is reusing the memory for something else
}

// trace takes the examples of a failed forward pass through it again, and follows the values that are not finite to the loss.
// The first of all would not do: masks and missing inputs hold such values by design.
func (t *Trainer) trace(failed *Frame, b Records, first, count int) string {
	const unknown = "lower the rate, or look for very large values in the data"
	if t.remote != nil {
		t = t.remote.tracer(t)
	}
	f := t.newFrame(t.training.Gradient)
	if f.load(t.training.Gradient, b, failed, first, count) != nil {
		return unknown // there is no memory for a second workspace
	}
	p := f.program
	copy(f.symbols, failed.symbols)
	f.settings, f.threads = failed.settings, 1

	taints := t.givenTaints(f, p)
	f.watch = &stopwatch{after: func(step int) {
		layer := &p.Layers[step]
		found := taint{cause: "lower the rate, or look there for an overflow or an argument out of range"}
		for i := len(layer.Reads) - 1; i >= 0; i-- {
			if read := taints[layer.Reads[i]]; read != nil {
				found, read.isRead = taint{layer: read.layer, cause: read.cause}, true
			}
		}
		found.layer = cmp.Or(found.layer, layer.Label)
		found.writer = step
		for _, written := range layer.Writes {
			if earlier := taints[written.At]; allFinite(f.floats(written)) {
				delete(taints, written.At)
			} else if earlier == nil || earlier.isRead && earlier.writer != step {
				copied := found
				taints[written.At] = &copied
			}
		}
	}}
	p.Stages[0](f)
	if found := taints[p.Out[0].At]; found != nil {
		return fmt.Sprintf("the first layer to give such values is `%s`; %s", found.layer, found.cause)
	}
	return unknown
}

// givenTaints finds the weights and the inputs that are not finite.
func (t *Trainer) givenTaints(f *Frame, p *Program) map[Address]*taint {
	taints := map[Address]*taint{}
	weights := t.net.newTensors()
	t.exchange(weights, toPlain)
	for i, w := range t.net.Weights {
		if !allFinite(weights[i]) {
			taints[Weights+Address(floatBytes*t.training.Weights[i].Start)] = &taint{cause: w.Name + " has them already, so lower the rate or clip the gradients"}
		}
	}
	for _, port := range p.In {
		if port.Element == Float32 && !allFinite(f.floats(Buffer{port.At, port.Stride})) {
			taints[port.At] = &taint{cause: "the data has them in " + port.Name, isRead: true, writer: -1}
		}
	}
	return taints
}

// explain returns the error for examples whose loss in prediction mode is not finite.
func (r *run) explain(loss float32, p *part) error {
	for first := 0; first < p.count; first += r.division.size {
		if _, err := r.Forward(p.slice(first, r.division.size)); errors.Is(err, ErrNotFinite) {
			return err
		}
	}
	if err := r.checkWeights(); err != nil {
		return err
	}
	return fmt.Errorf("%w but %v in prediction mode, though it is finite in training mode", ErrNotFinite, loss)
}

// checkWeights returns an error if training has left a weight with values that are not finite.
// Those that it has gone back to were checked when they were kept.
func (r *run) checkWeights() (err error) {
	r.model.view(func(latest *weightSet) {
		err = latest.lost
		for i := 0; i < len(r.best.weights) && err == nil; i++ {
			if w := &r.net.Weights[i]; !allFinite(latest.weights[i]) && allFinite(r.best.weights[i]) {
				err = notFinite(fmt.Sprintf("%s is not finite after step %d; lower the rate or clip the gradients", w.Name, r.updates))
			}
		}
	})
	return err
}

// retreat replaces weights that are not finite by the best or the first, and starts the optimiser afresh.
func (r *run) retreat() {
	if r.checkWeights() != nil {
		r.restoreBest()
		r.model.lock.Lock()
		defer r.model.lock.Unlock()
		r.recall()
		r.clearWeights()
		r.updates, r.scheduleStart = 0, 0
	}
}
