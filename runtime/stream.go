package runtime

import (
	"fmt"
	"unsafe"
)

// Carry is a tensor that a stream keeps from one call to the next.
type Carry struct {
	In, Out Address
	Size    int
}

// History is the part of a stream's state that grows with each step. Kernels use it where it lies.
type History struct {
	Context int // the one of the net's Lengths that counts the steps
	Size    int // of the Caches region
	Caches  []Cache
	Single  *Program // for a call of one step; may be nil
}

// Cache is a tensor of a History. From Start on, each point of some outer axes has a run of Step bytes for each step.
type Cache struct {
	Start, Step int
	Outer       []Axis
}

// Stream is the state that a net carries between calls. One goroutine at a time may use it.
type Stream struct {
	model   *Model
	program *Program
	state   []byte
	caches  []byte
	remote  remoteCaches // in their place, if the program runs on a device
	length  int          // in steps, of each cache
}

// NewStream returns a stream at its start.
func NewStream(m *Model, p *Program) Stream {
	d := m.device.Load()
	if d == nil {
		return newStream(m, p)
	}
	s := newStream(m, (*d).twin(p, 1))
	s.remote = (*d).newCaches(p)
	return s
}

func newStream(m *Model, p *Program) Stream {
	size := 0
	for _, carry := range p.State {
		size += carry.Size
	}
	s := Stream{model: m, program: p, state: make([]byte, size)}
	if p.History != nil {
		s.caches = allocateLazily(p.History.Size)
	}
	return s
}

// allocateLazily returns bytes to which the system gives memory, in small pages, only as they are reached.
// Tests replace it to put a guard page behind them.
var allocateLazily = func(bytes int) []byte {
	memory := aligned(bytes, cacheLine)
	dropPages(memory) // Go has touched them all, if they held something before
	return memory
}

// Reset goes back to the start.
func (s *Stream) Reset() {
	clear(s.state)
	s.length = 0
}

// Len returns how many steps the caches hold.
func (s *Stream) Len() int { return s.length }

// Truncate forgets all but the first steps of the caches.
func (s *Stream) Truncate(length int) error {
	if length < 0 || length > s.length {
		return fmt.Errorf("a stream of %d steps cannot be cut back to %d", s.length, length)
	}
	s.length = length
	return nil
}

// Clone returns an independent stream with the same state.
func (s *Stream) Clone() Stream {
	clone := newStream(s.model, s.program)
	copy(clone.state, s.state)
	clone.length = s.length
	if s.remote != nil {
		clone.remote = s.remote.cloneCaches()
	}
	if h := s.program.History; h != nil {
		for _, c := range h.Caches {
			copyRuns(clone.caches[c.Start:], s.caches[c.Start:], c.Outer, s.length*c.Step)
		}
	}
	return clone
}

// copyRuns copies some bytes at each point of the outer axes.
func copyRuns(to, from []byte, outer []Axis, bytes int) {
	if len(outer) == 0 {
		copy(to, from[:bytes])
		return
	}
	for i := range outer[0].Length {
		start := i * outer[0].Stride
		copyRuns(to[start:], from[start:], outer[1:], bytes)
	}
}

// Predict goes on with one more piece. After an error, the state is as it was.
func (s *Stream) Predict(in, out Records) error {
	p := s.program
	if in.count == 0 || out.count == 0 {
		return errNil
	}
	if errTarget != nil {
		return errTarget
	}
	lease := s.model.acquire(&s.model.pools[p.Slot])
	defer lease.release()
	f := s.model.frameOf(lease, p)
	f.Past = Address(s.length)
	if err := f.sort(p, in); err != nil {
		return err
	}
	if h := p.History; h != nil && h.Single != nil && h.Single.takes(f.lengths(0)) {
		p = h.Single
		lease.reading.Load().attach(f, p)
	}
	if err := f.load(p, in, f, 0, 1); err != nil {
		return err
	}

	form := f.program
	f.set(Caches, s.caches)
	f.caches = s.remote
	f.putState(form, s.state)
	form.Stages[0](f)
	f.caches = nil
	if f.fault != nil {
		return f.fault
	}
	f.getState(form, s.state)
	f.get(form.Out, f, 0, out)
	if h := s.program.History; h != nil {
		s.length = f.lengths(0)[h.Context]
		f.dropCaches()
	}
	return nil
}

// dropCaches keeps a frame, which lives as long as the model, from keeping a stream's memory alive.
func (f *Frame) dropCaches() {
	f.set(Caches, nil)
	for _, helper := range f.helpers {
		helper.dropCaches()
	}
}

func (f *Frame) putState(p *Program, state []byte) {
	for _, carry := range p.State {
		state = state[copy(unsafe.Slice((*byte)(f.pointer(carry.In)), carry.Size), state):]
	}
}

func (f *Frame) getState(p *Program, state []byte) {
	for _, carry := range p.State {
		state = state[copy(state, unsafe.Slice((*byte)(f.pointer(carry.Out)), carry.Size)):]
	}
}
