package engine

import (
	"io"
	"sync"
	"unsafe"

	"github.com/netc/netc/benchmark/internal/session"
	rt "github.com/netc/netc/runtime"
)

// Generated is a package that netc has generated, without its types.
type Generated interface {
	// InputLen returns the number of values in one example.
	InputLen() int
	// WriteWeights writes the weights that its sessions use, as safetensors.
	WriteWeights(io.Writer) error

	open(Job) Session
}

// Model is the part of a generated model that is needed here.
type Model[In, Out any] interface {
	io.WriterTo
	Predict(*In, *Out) error
	PredictBatch([]In, []Out) error
}

// Package takes the New function of a generated package, whose Input and Output must each be one array of float32.
// All its sessions share one model.
func Package[In, Out any, M Model[In, Out]](untrained func(seed uint64) M) Generated {
	return generated[In, Out](sync.OnceValue(func() Model[In, Out] { return untrained(1) }))
}

type generated[In, Out any] func() Model[In, Out]

func (g generated[In, Out]) InputLen() int { return size[In]() / size[float32]() }

func (g generated[In, Out]) WriteWeights(w io.Writer) error {
	_, err := g().WriteTo(w)
	return err
}

func (g generated[In, Out]) open(j Job) Session {
	const spare = 32 // keeps the outputs of two sessions off one cache line
	s := &netcSession[In, Out]{model: g(), output: make([]Out, j.Batch, j.Batch+spare)}
	for _, input := range j.Inputs {
		s.inputs = append(s.inputs, session.As[In](input))
	}
	return s
}

// Netc calls the generated packages. Their threads follow GOMAXPROCS.
type Netc struct{}

// Name implements Engine.
func (Netc) Name() string { return "netc" }

// Version returns the instruction set in use.
func (Netc) Version() string { return "on " + rt.CurrentTarget().String() }

// Open implements Engine.
func (Netc) Open(j Job) (Session, error) { return j.Generated.open(j), nil }

type netcSession[In, Out any] struct {
	model  Model[In, Out]
	inputs [][]In
	output []Out
}

func (s *netcSession[In, Out]) Run(input int) error {
	if len(s.output) == 1 {
		return s.model.Predict(&s.inputs[input][0], &s.output[0])
	}
	return s.model.PredictBatch(s.inputs[input], s.output)
}

func (s *netcSession[In, Out]) Output() ([]float32, error) {
	return session.As[float32](s.output), nil
}

func (s *netcSession[In, Out]) Close() error { return nil }

func size[T any]() int { return int(unsafe.Sizeof(*new(T))) }
