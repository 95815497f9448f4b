package runtime

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// Statistic is a weight that holds the mean of a value over the training examples, or NaN until that is known.
type Statistic struct {
	Weight int
	Pass   int // over the examples, from 1; the value needs the statistics of earlier passes
	Twin   int // the first weight that holds the same mean, which may be this one
}

var errUnfitted = errors.New("the net's statistics have not been fitted: call Calibrate with the training examples first, or use Fit")

// unfitted returns the first pass that has a statistic to fit, or 0.
func (t *Trainer) unfitted(weights tensors) (pass int) {
	for _, s := range t.training.Statistics {
		if isUnfitted(weights[s.Weight]) && (pass == 0 || s.Pass < pass) {
			pass = s.Pass
		}
	}
	return pass
}

// unfittedStatistics lists the weights that Calibrate would fit.
func (t *Trainer) unfittedStatistics() (unfitted []int) {
	if len(t.training.Statistics) == 0 {
		return nil
	}
	source := t.model.hold()
	defer source.release()
	for _, s := range t.training.Statistics {
		if isUnfitted(source.weights[s.Weight]) {
			unfitted = append(unfitted, s.Weight)
		}
	}
	return unfitted
}

func isUnfitted(statistic []float32) bool { return math.IsNaN(float64(statistic[0])) }

// Calibrate fits the statistics that are not yet known.
func (t *Trainer) Calibrate(examples Records) error {
	return t.calibrate(nil, func(visit func(Records) error) error { return visit(examples) })
}

// calibrate is Calibrate for examples that each hands over in parts, once for each pass.
// It fits the outdated statistics again.
func (t *Trainer) calibrate(outdated []int, each func(visit func(Records) error) error) error {
	if len(t.training.Statistics) == 0 || t.fault != nil {
		return t.fault
	}
	source := t.model.hold()
	defer source.release()
	if t.unfitted(source.weights) == 0 && outdated == nil {
		return nil
	}
	// With a draft, the model gets all its statistics at once, or none.
	weights := slices.Clone(source.weights)
	for _, s := range t.training.Statistics {
		weights[s.Weight] = slices.Clone(weights[s.Weight])
	}
	for _, weight := range outdated {
		for i := range weights[weight] {
			weights[weight][i] = notMeasured
		}
	}
	draft := newModel(t.net, t.model.tables, weightSet{weights: weights})
	draft.threads.Store(t.model.threads.Load())
	for pass := t.unfitted(weights); pass > 0; pass = t.unfitted(weights) {
		means, err := t.measure(draft, each)
		if err != nil {
			return err
		}
		if err := t.settle(weights, pass, means); err != nil {
			return err
		}
		draft.refresh()
	}
	t.lock()
	defer t.model.lock.Unlock()
	for _, s := range t.training.Statistics {
		t.exchangeTensor(s.Weight, &t.training.Weights[s.Weight], weights[s.Weight], toPlaced)
	}
	t.lacksStatistics, t.phase = false, idle
	t.model.published.Store(nil)
	return nil
}

// measure returns the means of the values of all statistics, one after another.
func (t *Trainer) measure(m *Model, each func(visit func(Records) error) error) ([]float64, error) {
	width := 0
	for _, s := range t.training.Statistics {
		width += m.net.Weights[s.Weight].len()
	}
	rows := max(1<<16/width, 1)
	sums, values, count := make([]float64, width), make([]float32, rows*width), 0
	err := each(func(examples Records) error {
		for first := 0; first < examples.count; first += rows {
			some := examples.slice(first, rows)
			out := Records{unsafe.Pointer(&values[0]), some.count, uintptr(floatBytes * width)}
			if _, err := m.run(t.training.Measure, some, out, nil); err != nil {
				return renumbered(err, func(i int) int { return first + i })
			}
			for row := range some.count {
				for i, value := range values[row*width:][:width] {
					sums[i] += float64(value)
				}
			}
			count += some.count
		}
		return nil
	})
	if err == nil && count == 0 {
		err = errNoExamples
	}
	for i := range sums {
		sums[i] /= float64(count)
	}
	return sums, err
}

// settle stores the means of the statistics that a pass fits.
func (t *Trainer) settle(weights tensors, pass int, means []float64) error {
	for _, s := range t.training.Statistics {
		w := &t.net.Weights[s.Weight]
		if values := weights[s.Weight]; s.Pass == pass && isUnfitted(values) {
			for i := range values {
				values[i] = float32(means[i])
				if math.IsNaN(means[i]) || math.IsInf(means[i], 0) {
					return fmt.Errorf("element %d of the statistic %s is %v: look for such values in the data, and declare fill_missing for those that are missing", i, w.Name, means[i])
				}
			}
		}
		means = means[w.len():]
	}
	return nil
}
