package child

import (
	"context"
	"io"
	"time"

	netcrt "github.com/netc/netc/runtime"
)

// Net is the API of a generated package without its types. The program that package engine writes fills it in.
type Net struct {
	New     func(seed uint64) Model
	Read    func(r io.Reader) (Model, error)
	Methods map[string]func(m Model, rows int) Prediction // by the Method of a wire.Call
	UseGPU  func(m Model) (name string, err error)        // nil if the net runs on the CPU

	// These are nil if the net cannot be trained.
	Transfer   func(r io.Reader, seed uint64, fresh []string) (Model, netcrt.Transferred, error)
	LossFrom   func(m Model, examples Set) (float32, error)
	NewTrainer func(m Model, options ...netcrt.Option) Trainer
	FitFrom    func(ctx context.Context, t Trainer, examples Set) error
	Remember   func(m Model) (restore func()) // its weights
	NewBatch   func(m Model, t Trainer, rows int) Batch
}

// Model is a generated Model.
type Model interface {
	io.WriterTo
	SetThreads(limit int)
	Weight(name string) ([]float32, error)
}

// Trainer is a generated Trainer.
type Trainer interface {
	Backward() error
	Update() error
	Gradient(param string) ([]float32, error)
}

// Prediction is some inputs and outputs, and the calls of a model that take them.
type Prediction struct {
	Inputs, Outputs Rows
	One             func(row int) error // into the first output
	Batch           func() error
	Profile         func(rows int) ([]time.Duration, error) // only for Predict
	Reset           func()                                  // only for a stream
}

// Batch is some examples, and the calls of a model and its trainer that take them.
type Batch struct {
	Examples            Rows
	Calibrate           func() error
	Loss, Forward, Step func() (float32, error)
	Profile             func() ([]time.Duration, error)
}

// RowsFor returns inputs and outputs of the types that a method takes.
func RowsFor[Input, Output any](_ func(*Input, *Output) error, count int) ([]Input, []Output) {
	return make([]Input, count), make([]Output, count)
}
