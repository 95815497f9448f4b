package runtime

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Fill writes one of a net's Packings: weights in the form that the kernels of some programs read.
type Fill struct {
	Packing int
	Run     func(*Frame)
}

type packing struct {
	lock    sync.Mutex
	isReady bool
}

// preparation is what a snapshot has packed.
type preparation struct {
	packings []packing
	serves   []atomic.Bool // for each program that predicts, whether all its packings are ready
	edition  int           // how often the weights have changed
}

// attach points a frame at the snapshot, first packing what p needs and no program has yet.
func (s *snapshot) attach(f *Frame, p *Program) {
	f.snapshot, f.weights = s, s.starts
	if s.serves[p.Slot].Load() {
		return
	}
	for _, fill := range p.Prepare {
		s.pack(f, fill, p.Temporary)
	}
	s.serves[p.Slot].Store(true)
}

func (s *snapshot) pack(f *Frame, fill Fill, temporaryBytes int) {
	packing := &s.packings[fill.Packing]
	packing.lock.Lock()
	defer packing.lock.Unlock()
	if packing.isReady {
		return
	}
	isFirst := s.starts[fill.Packing] == nil
	if isFirst {
		s.starts[fill.Packing] = unsafe.Pointer(unsafe.SliceData(allocate(f.net.Packings[fill.Packing])))
	}
	f.reserve(Temporary, temporaryBytes)
	s.file.ReadThrough(func() { fill.Run(f) })
	if isFirst { // most weights never change, and those that have will again
		f.free(Temporary)
	}
	packing.isReady = true
}

// forgetPackings is for weights that have changed. Nobody may be reading them.
func (p *preparation) forgetPackings() {
	p.edition++
	for i := range p.packings {
		p.packings[i].isReady = false
	}
	for i := range p.serves {
		p.serves[i].Store(false)
	}
}
