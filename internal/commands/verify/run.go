package verify

import (
	"io"
	"iter"
	"math"
	"slices"

	"github.com/netc/netc/internal/commands/engine"
	"github.com/netc/netc/internal/commands/engine/wire"
	"github.com/netc/netc/internal/input/data"
	"github.com/netc/netc/ir"
	netcrt "github.com/netc/netc/runtime"
	"github.com/netc/netc/runtime/safetensors"
)

// Runner gives a trial's weights and examples to generated code, on one target.
// After a call has failed it makes no more, and its results are empty.
type Runner struct {
	Target string
	Err    error

	trial   *Trial
	engine  *engine.Engine
	weights *netcrt.Mapping // the file of the trial's
}

// Runners returns one for each target of an engine.
func (t *Trial) Runners(e *engine.Engine) (runners []*Runner, err error) {
	weights, err := t.encode(t.Values)
	if err != nil {
		return nil, err
	}
	targets, err := e.Targets()
	for _, target := range targets {
		runners = append(runners, &Runner{Target: target, trial: t, engine: e, weights: weights})
	}
	return runners, err
}

// Tensors holds the elements of variables as generated code does.
type Tensors = map[*ir.Variable][]float32

// method is a way to predict.
type method struct {
	name    string // as in a wire.Call
	inputs  []*ir.Variable
	outputs []ir.Assign
}

// methods returns Predict, and then the entries.
func (t *Trial) methods() []method {
	names := engine.Net{Model: t.Model}.Methods()
	methods := []method{{names[0], t.Model.Inputs, t.Model.Outputs}}
	for i, entry := range t.Model.Entries {
		methods = append(methods, method{names[i+1], entry.Inputs, entry.Outputs})
	}
	return methods
}

func (m method) call(batch int) wire.Call {
	return wire.Call{Method: m.name, Singly: batch == 1 || m.name == wire.StreamMethod}
}

// Predict returns the net's outputs for a batch.
func (r *Runner) Predict(batch int) Values {
	r.load(r.weights)
	outputs := Values{}
	for v, tensor := range r.predict(r.trial.methods()[0], batch, r.trial.Values) {
		outputs[v] = Convert[float64](tensor)
	}
	return outputs
}

// predict returns the outputs of the model that is loaded.
func (r *Runner) predict(m method, batch int, examples Values) Tensors {
	inputs := r.store(m.inputs, examples, batch)
	outputs := Tensors{}
	for _, column := range attempt(r, func() (data.Set, error) {
		return r.engine.Predict(m.call(batch), inputs, batch, ir.Assigned(m.outputs))
	}) {
		outputs[column.Variable] = column.Values
	}
	return outputs
}

// Step is what a step of training has given.
type Step struct {
	Loss      float32
	Gradients Tensors // nil for a fused step
}

// Steps trains on a batch, by Step if fused and otherwise by Forward, Backward and Update.
// It pauses after each for Tensor to read the weights. Every step starts from the trial's weights, so that the two
// ways, whose updates may round differently, keep having the same gradients.
func (r *Runner) Steps(batch, count int, fused bool) iter.Seq2[int, Step] {
	return func(yield func(int, Step) bool) {
		train := r.newTrainer(r.weights, batch)
		for i := range count {
			if i > 0 {
				train(wire.Rewind)
			}
			var step Step
			if fused {
				step.Loss = train(wire.Step)
			} else {
				step = r.backward(train)
				train(wire.Update)
			}
			if r.Err != nil || !yield(i, step) {
				return
			}
		}
	}
}

func (r *Runner) backward(train func(wire.Op) float32) Step {
	loss := train(wire.Forward)
	train(wire.Backward)
	return Step{loss, r.tensors(r.trial.Gradients())}
}

// Tensor returns a weight of the model that is loaded, or the latest gradient of one.
func (r *Runner) Tensor(v *ir.Variable) []float32 {
	return attempt(r, func() ([]float32, error) { return r.engine.Tensor(v) })
}

// calibrate returns the statistics that a trainer fits to a batch.
func (r *Runner) calibrate(batch int) Tensors {
	unfitted := r.trial.replaced()
	fitted := Tensors{}
	for _, s := range r.trial.Model.Statistics {
		unfitted[s.To] = slices.Repeat([]float64{math.NaN()}, s.To.Shape.Len())
	}
	weights := attempt(r, func() (*netcrt.Mapping, error) { return r.trial.encode(unfitted) })
	if r.Err != nil {
		return nil
	}
	r.newTrainer(weights, batch)(wire.Calibrate)
	for _, s := range r.trial.Model.Statistics {
		fitted[s.To] = r.Tensor(s.To)
	}
	return fitted
}

// newTrainer loads some weights, and returns a function that carries out a part of training on a batch.
func (r *Runner) newTrainer(weights *netcrt.Mapping, batch int) func(wire.Op) (loss float32) {
	r.load(weights)
	r.try(func() error { return r.engine.NewTrainer(r.trial.Seed) })
	examples := r.storeExamples(batch)
	return func(op wire.Op) float32 {
		return attempt(r, func() (float32, error) { return r.engine.Train(op, examples, batch) })
	}
}

func (r *Runner) tensors(variables []*ir.Variable) Tensors {
	tensors := Tensors{}
	for _, v := range variables {
		tensors[v] = r.Tensor(v)
	}
	return tensors
}

func (r *Runner) load(weights *netcrt.Mapping) {
	r.unload()
	r.try(func() error { return r.engine.Load(weights.Bytes, r.Target) })
	weights.Release()
}

// unload frees the memory of a large model, so that it does not add to that of the next, or of the interpreter.
func (r *Runner) unload() {
	if r.isLarge() {
		r.try(r.engine.Unload)
	}
}

// isLarge reports whether the model takes so much memory that giving it back is worth the time.
func (r *Runner) isLarge() bool { return len(r.weights.Bytes) > 16<<20 }

// encode returns a weights file.
func (t *Trial) encode(values Values) (*netcrt.Mapping, error) {
	return netcrt.Spool("", func(w io.Writer) error {
		_, err := safetensors.EncodeWeights(w, t.filed(values), t.Model.Stored.Metadata)
		return err
	})
}

func (r *Runner) storeExamples(batch int) engine.Stored {
	return r.store(slices.Concat(r.trial.Model.Inputs, r.trial.Model.Targets), r.trial.Values, batch)
}

// store sends some fields of the examples of a batch, and at least one, since no set is empty.
func (r *Runner) store(fields []*ir.Variable, examples Values, batch int) engine.Stored {
	set := data.NewSet(fields)
	for i, v := range fields {
		shape := r.trial.Shape(v)
		for row := range slices.Chunk(examples[v][:max(batch, 1)*shape.Len()], shape.Len()) {
			copy(set[i].AddRow(shape.Sizes()), Convert[float32](row))
		}
	}
	return attempt(r, func() (engine.Stored, error) { return r.engine.Store(set) })
}

// try makes a call, unless one has failed.
func (r *Runner) try(call func() error) {
	if r.Err == nil {
		r.Err = call()
	}
}

// attempt is try for a call with a result.
func attempt[T any](r *Runner, call func() (T, error)) (result T) {
	if r.Err == nil {
		result, r.Err = call()
	}
	return result
}

// Convert returns a list in another precision.
func Convert[To, From float](list []From) []To {
	converted := make([]To, len(list))
	for i, x := range list {
		converted[i] = To(x)
	}
	return converted
}
