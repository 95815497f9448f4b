package runtime

import (
	"errors"
	"fmt"
	"slices"
)

// A flat vector holds a number for each element of the parameters that learn, in the order and the layout of the weights file.

// eachLearner visits each parameter that learns, with its share of a flat vector.
func (t *Trainer) eachLearner(flat []float32, visit func(weight int, values []float32)) {
	for i := range t.training.Weights {
		if size := t.net.Weights[i].len(); t.training.Weights[i].Gradient >= 0 {
			visit(i, flat[:size])
			flat = flat[size:]
		}
	}
}

func (t *Trainer) flatLen() (count int) {
	for i := range t.training.Weights {
		if t.training.Weights[i].Gradient >= 0 {
			count += t.net.Weights[i].len()
		}
	}
	return count
}

func (t *Trainer) checkFlat(flat []float32) error {
	if len(flat) != t.flatLen() {
		return fmt.Errorf("the net learns %d numbers, not %d", t.flatLen(), len(flat))
	}
	return nil
}

// extend lengthens a slice by a flat vector, which it returns too.
func (t *Trainer) extend(to []float32) (all, flat []float32) {
	all = slices.Grow(to, t.flatLen())[:len(to)+t.flatLen()]
	return all, all[len(to):]
}

// AppendParameters appends the parameters that learn.
func (t *Trainer) AppendParameters(to []float32) []float32 {
	all, flat := t.extend(to)
	t.model.view(func(latest *weightSet) {
		t.eachLearner(flat, func(i int, values []float32) { copy(values, latest.weights[i]) })
	})
	return all
}

// SetParameters replaces the parameters that learn.
func (t *Trainer) SetParameters(flat []float32) error {
	if err := t.checkFlat(flat); err != nil {
		return err
	}
	t.model.change(func(weights tensors) {
		t.eachLearner(flat, func(i int, values []float32) { copy(weights[i], values) })
	})
	return nil
}

var errNoGradients = errors.New("there are no gradients: call Forward and then Backward")

// AppendGradients appends the gradients of the last Backward.
func (t *Trainer) AppendGradients(to []float32) ([]float32, error) {
	if t.phase < afterBackward {
		return to, errNoGradients
	}
	all, flat := t.extend(to)
	t.eachLearner(flat, func(i int, values []float32) { t.exchangeGradient(i, values, toPlain) })
	return all, t.exchangeFault()
}

// SetGradients replaces the gradients that the next Update applies.
func (t *Trainer) SetGradients(flat []float32) error {
	t.lock()
	defer t.model.lock.Unlock()
	if t.phase != afterBackward {
		return errors.New("gradients can be set only between Backward and Update")
	}
	if err := t.checkFlat(flat); err != nil {
		return err
	}
	t.eachLearner(flat, func(i int, values []float32) {
		t.useRows(i, values)
		t.exchangeGradient(i, values, toPlaced)
	})
	return t.exchangeFault()
}

// Gradient returns a copy of a parameter's gradient from the last Backward, in row-major order.
func (t *Trainer) Gradient(name string) ([]float32, error) {
	var learners []string
	for i, p := range t.training.Weights {
		switch w := &t.net.Weights[i]; {
		case p.Gradient < 0:
		case w.Name != name:
			learners = append(learners, w.Name)
		case t.phase < afterBackward:
			return nil, errNoGradients
		default:
			gradient := make([]float32, w.len())
			t.exchangeGradient(i, gradient, toPlain)
			return gradient, t.exchangeFault()
		}
	}
	return nil, fmt.Errorf("no parameter %q is learned; those that are: %q", name, learners)
}
