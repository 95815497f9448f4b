//go:build libcuda

package main

import "C"

type task func() error

type stream struct {
	context  *context
	pending  []task
	finished int
}

func (c *context) newStream() *stream {
	s := &stream{context: c}
	c.streams = append(c.streams, s)
	return s
}

func (c *context) stream(h handle) *stream {
	if h == 0 {
		return c.streams[0]
	}
	s := lookup[stream](h)
	require(s.context == c, invalidHandle)
	return s
}

func (s *stream) submit(t task) { s.pending = append(s.pending, t) }

func (s *stream) submitted() int { return s.finished + len(s.pending) }

// finish runs tasks until that many have been, since the stream began.
func (s *stream) finish(count int) {
	for s.finished < count {
		next := s.pending[0]
		s.pending = s.pending[1:]
		s.finished++
		err := next()
		if err != nil {
			s.context.faulted = true
		}
		check(err, illegalAddress)
	}
}

func (s *stream) synchronize() { s.finish(s.submitted()) }

//export cuStreamCreate
func cuStreamCreate(h *handle, _ uint32) int32 {
	return inContext("cuStreamCreate", func(c *context) { *h = register(c.newStream()) })
}

//export cuStreamSynchronize
func cuStreamSynchronize(h handle) int32 {
	return inContext("cuStreamSynchronize", func(c *context) { c.stream(h).synchronize() })
}

// An event is a place in a stream, which is nil until it is recorded.
type event struct {
	stream *stream
	count  int
}

func (e event) await() {
	if e.stream != nil {
		e.stream.finish(e.count)
	}
}

//export cuEventCreate
func cuEventCreate(h *handle, _ uint32) int32 {
	return inContext("cuEventCreate", func(*context) { *h = register(&event{}) })
}

//export cuEventRecord
func cuEventRecord(h, stream handle) int32 {
	return inContext("cuEventRecord", func(c *context) {
		s := c.stream(stream)
		*lookup[event](h) = event{s, s.submitted()}
	})
}

//export cuStreamWaitEvent
func cuStreamWaitEvent(stream, h handle, _ uint32) int32 {
	return inContext("cuStreamWaitEvent", func(c *context) {
		recorded := *lookup[event](h)
		c.stream(stream).submit(func() error {
			recorded.await()
			return nil
		})
	})
}

//export cuEventSynchronize
func cuEventSynchronize(h handle) int32 {
	return inContext("cuEventSynchronize", func(*context) { lookup[event](h).await() })
}

// cuEventQuery takes one task further each time, and says so before it admits that none is left.
//
//export cuEventQuery
func cuEventQuery(h handle) int32 {
	return inContext("cuEventQuery", func(*context) {
		if e := lookup[event](h); e.stream != nil && e.stream.finished < e.count {
			e.stream.finish(e.stream.finished + 1)
			panic(notReady)
		}
	})
}

//export cuEventDestroy_v2
func cuEventDestroy_v2(h handle) int32 { return destroy[event]("cuEventDestroy", h) }
