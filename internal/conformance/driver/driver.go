// Package driver runs generated packages for the conformance tests, which build it into a program
// beside them. It uses only their public API.
package driver

import (
	"bytes"
	"encoding/gob"
	"io"
	"log"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"testing"

	rt "github.com/netc/netc/runtime"
)

// Request is what to run on one package. Tensors are the elements of Go structs, as records takes them.
type Request struct {
	Weights  []byte
	Inputs   []float32
	Examples []float32
	Batches  []int    // the first so many examples make each batch
	Learners []string // the parameters that have gradients
	Seed     uint64
}

// Result is what one batch gave on one target.
type Result struct {
	Target         string
	Batch          int
	Outputs        []float32
	Allocations    float64
	Leaks          bool    // NaN or infinity in one example changed the output of another, in that call or the next
	Loss           float32 // in prediction mode
	TrainingLoss   float32
	Gradients      [][]float32
	Updated        []byte // the weights after Forward, Backward and Update
	Stepped        []byte // the weights after Step
	SteppedOutputs []float32
}

// Model is the generated Model.
type Model[I, O any] interface {
	io.WriterTo
	Predict(*I, *O) error
	PredictBatch([]I, []O) error
}

// Trainer is the generated Trainer.
type Trainer[E any] interface {
	Step([]E) (float32, error)
	Forward([]E) (float32, error)
	Backward() error
	Update() error
	Gradient(string) ([]float32, error)
}

// Runner answers a request for one batch size.
type Runner func(Request, int) Result

// Main answers one request from standard input for each runner, on standard output.
func Main(runners ...Runner) {
	debug.SetPanicOnFault(true)
	requests, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for _, run := range runners {
		var request Request
		check(requests.Decode(&request))
		var results []Result
		for _, target := range rt.Targets() {
			check(rt.SetTarget(target))
			for _, batch := range request.Batches {
				result := run(request, batch)
				result.Target, result.Batch = target.String(), batch
				results = append(results, result)
			}
		}
		check(answers.Encode(results))
	}
}

// Predicting returns the runner for a net that cannot be trained.
func Predicting[I, O any, M Model[I, O]](read func(io.Reader) (M, error)) Runner {
	return func(r Request, batch int) (result Result) {
		m := must(read(bytes.NewReader(r.Weights)))
		in, out := records[I](r.Inputs, batch), make([]O, batch)
		predict := func() {
			if batch == 1 {
				check(m.Predict(&in[0], &out[0]))
			} else {
				check(m.PredictBatch(in, out))
			}
		}
		predict()
		result.Outputs = flatten(out)
		if batch == r.Batches[0] {
			goruntime.GC()
			result.Allocations = allocations(predict)
		}
		result.Leaks = leaks(m, in, records[I](r.Inputs, batch), out)
		return result
	}
}

// leaks spoils some of a copy of the inputs, and looks for a change in the others' outputs.
func leaks[I, O any](m Model[I, O], in, copied []I, want []O) bool {
	got := make([]O, len(in))
	spoil(copied)
	check(m.PredictBatch(copied, got))
	for i := range got {
		if i%3 != 0 && !sameBits(got[i:i+1], want[i:i+1]) {
			return true
		}
	}
	check(m.PredictBatch(in, got))
	return !sameBits(got, want)
}

// Training returns the runner for a net that can.
func Training[I, O, E any, M interface {
	Model[I, O]
	Loss([]E) (float32, error)
}, T Trainer[E]](read func(io.Reader) (M, error), newTrainer func(M, ...rt.Option) T) Runner {
	return func(r Request, batch int) Result {
		result := Predicting[I, O](read)(r, batch)
		if batch == 0 {
			return result
		}
		examples, m := records[E](r.Examples, batch), must(read(bytes.NewReader(r.Weights)))
		result.Loss = must(m.Loss(examples))
		trainer := newTrainer(m, rt.WithSeed(r.Seed))
		result.TrainingLoss = must(trainer.Forward(examples))
		check(trainer.Backward())
		for _, name := range r.Learners {
			result.Gradients = append(result.Gradients, must(trainer.Gradient(name)))
		}
		check(trainer.Update())
		result.Updated = weights(m)

		m = must(read(bytes.NewReader(r.Weights)))
		trainer = newTrainer(m, rt.WithSeed(r.Seed))
		in, out := records[I](r.Inputs, batch), make([]O, batch)
		check(m.PredictBatch(in, out)) // packs the weights that the step then outdates
		learn := func() {
			must(trainer.Step(examples))
			check(m.PredictBatch(in, out))
		}
		learn()
		result.Stepped, result.SteppedOutputs = weights(m), flatten(out)
		if batch == r.Batches[0] {
			result.Allocations += allocations(learn)
		}
		return result
	}
}

// allocations asks twice before it believes in any, since the count includes those of Go's own background work.
func allocations(call func()) float64 {
	if testing.AllocsPerRun(1, call) == 0 {
		return 0
	}
	return testing.AllocsPerRun(1, call)
}

func weights(m io.WriterTo) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
