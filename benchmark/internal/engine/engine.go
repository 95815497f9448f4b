// Package engine puts netc and its peers behind one interface.
package engine

// Job is what every engine is asked to compute.
type Job struct {
	Generated Generated   // the net and its weights, for netc
	ONNX      string      // the file that holds the same, for the peers
	Batch     int         // examples in each call
	Inputs    [][]float32 // batches, each in row-major order
}

// shape returns the shape of a batch, from one whose first axis is open.
func shape[T int | int64](j Job, declared []T) []T {
	return append([]T{T(j.Batch)}, declared[1:]...)
}

// Engine runs nets with one input and one output.
type Engine interface {
	// Name is the engine's name, without a version.
	Name() string
	// Version says which build of it this is.
	Version() string
	// Open does all that can be done before a call, which includes putting the inputs into the engine's tensors.
	Open(Job) (Session, error)
}

// Session is an engine that is ready for a job.
type Session interface {
	// Run predicts the job's input with that index.
	Run(input int) error
	// Output returns what the last Run predicted. It is valid until the next.
	Output() ([]float32, error)
	// Close frees what the session holds outside Go's heap.
	Close() error
}
