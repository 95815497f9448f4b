package runtime

import "unsafe"

// Carry is a tensor that a stream keeps from one call to the next.
type Carry struct {
	In, Out Address
	Size    int
}

// Stream is the state that a net carries between calls. One goroutine at a time may use it.
type Stream struct {
	model *Model
	state []byte
}

// NewStream returns a stream at its start.
func NewStream(m *Model, p *Program) Stream {
	size := 0
	for _, carry := range p.State {
		size += carry.Size
	}
	return Stream{m, make([]byte, size)}
}

// Reset goes back to the start.
func (s *Stream) Reset() { clear(s.state) }

// Predict goes on with one more piece. After an error, the state is as it was.
func (s *Stream) Predict(p *Program, in, out Records) error {
	if in.count == 0 || out.count == 0 {
		return errNil
	}
	_, err := s.model.run(p, in, out, s.state, nil)
	return err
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
