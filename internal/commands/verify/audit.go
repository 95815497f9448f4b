package verify

import (
	"maps"
	"math"
	"slices"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/ir"
)

// This file checks the promises of generated code that are not about numbers. Each audit returns those that are broken.

// auditPrediction examines a method of the model that is loaded, which has given some outputs for a batch.
func (r *Runner) auditPrediction(m method, batch int, outputs Tensors) (faults []string) {
	if batch == r.trial.Batches[0] && r.allocates(wire.AuditPredict, m, r.store(m.inputs, r.trial.Values, batch), batch) {
		faults = append(faults, "predicting allocates")
	}
	if r.leaks(m, batch, outputs) {
		faults = append(faults, "NaN or infinity in one example reached the output of another")
	}
	return faults
}

// leaks spoils some examples, and looks for a change in the others' outputs, in that call or the next.
func (r *Runner) leaks(m method, batch int, want Tensors) bool {
	const period = 3 // of the spoilt examples
	poisons, spoilt := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}, Values{}
	for _, v := range m.inputs {
		size := r.trial.Shape(v).Len()
		spoilt[v] = slices.Clone(r.trial.Values[v])
		for i := range spoilt[v] {
			if example := i / size; v.Type == ir.Float && example%period == 0 {
				spoilt[v][i] = poisons[example/period%len(poisons)]
			}
		}
	}
	for v, got := range r.predict(m, batch, spoilt) {
		if slices.ContainsFunc(v.Shape, r.trial.Model.Lengths.IsFound) {
			continue // the examples start elsewhere once some are spoilt
		}
		size := r.trial.Shape(v).Len()
		for i := range min(len(got), len(want[v])) {
			if i/size%period != 0 && !sameBits(got[i], want[v][i]) {
				return true
			}
		}
	}
	return !areIdentical(r.predict(m, batch, r.trial.Values), want)
}

// auditLearning examines a model that predicts while it is trained.
func (r *Runner) auditLearning(batch int) (faults []string) {
	m := r.trial.methods()[0]
	train := r.newTrainer(r.weights, batch)
	r.predict(m, batch, r.trial.Values) // packs the weights that the step then outdates
	train(wire.Step)
	got := r.predict(m, batch, r.trial.Values)
	file := attempt(r, r.engine.Weights)
	if batch == r.trial.Batches[0] && r.allocates(wire.AuditStep, m, r.storeExamples(batch), batch) {
		faults = append(faults, "a step and a prediction allocate")
	}
	r.try(func() error { return r.engine.Load(file, r.Target) })
	if !areIdentical(r.predict(m, batch, r.trial.Values), got) {
		faults = append(faults, "after Step, the model predicts otherwise than one read from its weights")
	}
	return faults
}

func (r *Runner) allocates(op wire.Op, m method, rows engine.Stored, batch int) bool {
	return attempt(r, func() (bool, error) { return r.engine.Allocates(op, m.call(batch), rows, batch) })
}

func areIdentical(x, y Tensors) bool {
	return maps.EqualFunc(x, y, func(a, b []float32) bool { return slices.EqualFunc(a, b, sameBits) })
}

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
