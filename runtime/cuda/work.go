package cuda

import (
	"fmt"
	"unsafe"
)

// Handles of the driver's.
type (
	// Kernel is an entry of some PTX, compiled for a card.
	Kernel uintptr
	// Graph is some launches that are queued as one.
	Graph uintptr
	// Event marks a point in the queue.
	Event uintptr
)

// Launch is a kernel with all that it runs on.
type Launch struct {
	Kernel      Kernel
	Blocks      [2]int // along x and y
	Threads     int
	SharedBytes int
	Args        []uint64 // a narrower parameter takes the low bits
	After       []int    // in a graph, the earlier launches that it waits for, each named once
}

// Kernel returns an entry that needs some dynamic shared memory. The driver compiles each text once, and keeps the result on disk.
func (s *Session) Kernel(ptx *string, name string, sharedBytes int) Kernel {
	const sharedByDefault = 48 << 10
	if s.Card.modules[ptx] == 0 {
		s.Card.modules[ptx] = s.compile(*ptx)
	}
	kernel := s.create(cuModuleGetFunction, s.Card.modules[ptx], s.lendString(name))
	if sharedBytes >= sharedByDefault {
		s.call(cuFuncSetAttribute, kernel, attributeDynamicShared, uintptr(sharedBytes))
	}
	return Kernel(kernel)
}

func (s *Session) compile(ptx string) (module uintptr) {
	log := make([]byte, 4<<10)
	options := []int32{jitErrorLog, jitErrorLogBytes}
	values := []uintptr{s.lendBytes(log), uintptr(len(log) - 1)}
	module = s.create(cuModuleLoadDataEx, s.lendString(ptx),
		uintptr(len(options)), s.lend(unsafe.Pointer(&options[0])), s.lend(unsafe.Pointer(&values[0])))
	if s.Failed() && log[0] != 0 {
		s.err = fmt.Errorf("%w\n%s", s.err, goString(&log[0]))
	}
	return module
}

// params returns the array of pointers by which the driver takes arguments.
func (l *Launch) params() *unsafe.Pointer {
	pointers := make([]unsafe.Pointer, len(l.Args))
	for i := range pointers {
		pointers[i] = unsafe.Pointer(&l.Args[i])
	}
	return unsafe.SliceData(pointers)
}

// Launch queues a kernel.
func (s *Session) Launch(l *Launch) {
	s.call(cuLaunchKernel, uintptr(l.Kernel), uintptr(l.Blocks[0]), uintptr(l.Blocks[1]), 1, uintptr(l.Threads), 1, 1,
		uintptr(l.SharedBytes), s.Card.work, s.lend(unsafe.Pointer(l.params())), 0)
}

// NewGraph returns a graph of some launches.
func (s *Session) NewGraph(launches []Launch) Graph {
	draft := s.create(cuGraphCreate, 0)
	if s.Failed() {
		return 0
	}
	defer s.status(cuGraphDestroy, draft)
	nodes := make([]uintptr, len(launches))
	for i := range launches {
		l := &launches[i]
		var after []uintptr
		for _, earlier := range l.After {
			after = append(after, nodes[earlier])
		}
		params := &kernelNodeParams{
			function:    l.Kernel,
			grid:        [3]uint32{uint32(l.Blocks[0]), uint32(l.Blocks[1]), 1},
			block:       [3]uint32{uint32(l.Threads), 1, 1},
			sharedBytes: uint32(l.SharedBytes),
			params:      l.params(),
		}
		dependencies := s.lend(unsafe.Pointer(unsafe.SliceData(after)))
		nodes[i] = s.create(cuGraphAddKernelNode, draft, dependencies, uintptr(len(after)), s.lend(unsafe.Pointer(params)))
	}
	return Graph(s.own(s.create(cuGraphInstantiateWithFlags, draft, 0), cuGraphExecDestroy))
}

// Run queues a graph.
func (s *Session) Run(g Graph) { s.call(cuGraphLaunch, uintptr(g), s.Card.work) }

// Destroy undoes NewGraph. It ignores 0.
func (s *Session) Destroy(g Graph) { s.release(resource{uintptr(g), cuGraphExecDestroy}) }

// NewEvent returns an event that marks nothing yet.
func (s *Session) NewEvent() Event {
	return Event(s.own(s.create(cuEventCreate, eventDisableTiming), cuEventDestroy))
}

// Record has an event mark the present end of the queue.
func (s *Session) Record(e Event) { s.call(cuEventRecord, uintptr(e), s.Card.work) }

// IsPending reports whether any of the work before an event has yet to be done. None has on a card that has failed.
func (s *Session) IsPending(e Event) bool {
	status := s.status(cuEventQuery, uintptr(e))
	if status == errorNotReady {
		return true
	}
	s.check(cuEventQuery, status)
	return false
}

// Wait returns once the work before an event is done. It waits even after a failure, so that memory is then safe to use again.
func (s *Session) Wait(e Event) {
	s.check(cuEventSynchronize, s.status(cuEventSynchronize, uintptr(e)))
}

// Synchronize is Wait for all queued work.
func (s *Session) Synchronize() {
	s.check(cuStreamSynchronize, s.status(cuStreamSynchronize, s.Card.work))
}
