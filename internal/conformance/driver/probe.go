package driver

import (
	"bytes"
	"io"

	rt "github.com/netc/netc/runtime"
)

// This file holds the runners of netc verify. They take any net, and do no more than it compares.

// Outputs returns a runner that only predicts.
func Outputs[I, O any, M Model[I, O]](read func(io.Reader) (M, error)) Runner {
	return func(r Request, batch int) Result {
		m, in, out := must(read(bytes.NewReader(r.Weights))), records[I](r.Inputs, batch), make([]O, batch)
		if batch == 1 {
			check(m.Predict(&in[0], &out[0]))
		} else {
			check(m.PredictBatch(in, out))
		}
		return Result{Outputs: flatten(out)}
	}
}

// StreamOutputs returns a runner that feeds the examples of a batch to one stream in turn.
func StreamOutputs[I, O, M any, S interface{ Predict(*I, *O) error }](read func(io.Reader) (M, error), newStream func(M) S) Runner {
	return func(r Request, batch int) Result {
		stream, in, out := newStream(must(read(bytes.NewReader(r.Weights)))), records[I](r.Inputs, batch), make([]O, batch)
		for i := range in {
			check(stream.Predict(&in[i], &out[i]))
		}
		return Result{Outputs: flatten(out)}
	}
}

// Gradients returns a runner that takes a batch forward and backward.
func Gradients[E, M any, T Trainer[E]](read func(io.Reader) (M, error), newTrainer func(M, ...rt.Option) T) Runner {
	return func(r Request, batch int) (result Result) {
		trainer := newTrainer(must(read(bytes.NewReader(r.Weights))), rt.WithSeed(r.Seed), rt.WithEpochSteps(1))
		result.TrainingLoss = must(trainer.Forward(records[E](r.Examples, batch)))
		check(trainer.Backward())
		for _, name := range r.Learners {
			result.Gradients = append(result.Gradients, must(trainer.Gradient(name)))
		}
		return result
	}
}
